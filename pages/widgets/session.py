"""The project that this browser tab shows."""

import streamlit as st

from engine.runtime.projects import open_project
from store.database import Database


def settle_project(fallback: str) -> None:
    """The URL names the project. Where it does not, the tab's last one or the fallback is written there."""
    name = st.query_params.get("project") or st.session_state.get("project") or fallback
    if st.session_state.get("project", name) != name:
        forget_drafts()
    st.session_state["project"] = name
    if st.query_params.get("project") != name:
        st.query_params["project"] = name


def forget_drafts() -> None:
    """Selections and drafts belong to the project that they were made in."""
    for name in st.session_state.keys() - {"project"}:
        del st.session_state[name]


def current_project() -> str:
    return str(st.session_state["project"])


def current_db() -> Database:
    return open_project(current_project())
