"""What has not been read yet, and the button that reads it."""

import streamlit as st

from engine.models.hosted.keys import KEY_VARIABLES, SERVICE_NAMES, has_key, hold_key
from engine.search.background import start_search
from engine.search.results import Results
from engine.search.search import connect
from pages.widgets.numbers import counted
from pages.widgets.text import literal, show_text
from pages.widgets.url import set_params
from store import trajectories
from store.database import Database
from store.errors import TracesiftError
from store.records.search import Search
from store.vocabulary import JudgeName


def offer_more(db: Database, results: Results, *, finished: bool) -> None:
    """For the local judge."""
    search = results.search
    if not finished:
        st.button("Search again", on_click=start_search, args=(db, search))
    elif results.revision != trajectories.latest_revision(db):
        with _notice("Conversations were added or changed after this search."):
            st.button("Search again", on_click=start_search, args=(db, search))
    elif results.shortfall:
        with _notice(results.shortfall):
            st.button("Keep reading", on_click=set_params, kwargs={"depth": search.depth + 1})


def offer_hosted(db: Database, results: Results, estimate: str) -> None:
    """Nothing is sent before a click here."""
    search, service = results.search, SERVICE_NAMES[results.search.judge]
    if not estimate:
        return
    if not has_key(search.judge):
        _ask_for_key(search.judge)
        return
    try:
        connect(db, search)
    except TracesiftError as error:
        st.error(literal(error))
        return
    counts = results.counts
    if results.missed is not None:
        label, search = "Read to the end", search.model_copy(update={"quick": False})
    elif not counts.unread:
        label = f"Retry {counts.not_judged:,} not judged"
    else:
        label = (
            "Start quick search" if search.quick else f"Read {counted(len(results.pending), 'conversation')}"
        )
    lead = (
        results.shortfall if results.verdicts else f"Excerpts of the conversations will be sent to {service}."
    )
    with _notice(f"{lead}\n{estimate}".strip(), quiet=bool(results.verdicts)):
        st.button(
            label, type="secondary" if results.verdicts else "primary", on_click=_start, args=(db, search)
        )


def _start(db: Database, search: Search) -> None:
    set_params(quick=search.quick or None)
    start_search(db, search)


def _notice(text: str, *, quiet: bool = True) -> "st.delta_generator.DeltaGenerator":
    row = st.container(border=not quiet, horizontal=True, vertical_alignment="center")
    with row:
        show_text(text, quiet=quiet)
    return row


def _ask_for_key(judge: JudgeName) -> None:
    with st.form("api-key", clear_on_submit=True):
        st.text_input(
            f"{SERVICE_NAMES[judge]} needs an API key",
            type="password",
            key="api-key-text",
            autocomplete="off",
        )
        st.caption(
            literal(f"It is held in memory until the app stops. To keep it, set {KEY_VARIABLES[judge]}.")
        )
        st.form_submit_button(
            "Use this key", on_click=lambda: hold_key(judge, st.session_state["api-key-text"])
        )
