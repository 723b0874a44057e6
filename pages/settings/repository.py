"""The form that connects the agent's git repository, in Settings and beside a fix."""

import streamlit as st

from engine.fixes import repository
from pages.widgets.controls import errors_in_place, row
from store import settings
from store.database import Database


def repository_form(db: Database) -> None:
    chosen = settings.load(db)
    with st.form("repository-form", border=False, clear_on_submit=True), errors_in_place():
        location = st.text_input(
            "Path or URL", chosen.repository, help="A password or token in a URL is dropped."
        )
        branch = st.text_input("Branch", chosen.repository_branch, placeholder="The default branch")
        folder = st.text_input("Subfolder", chosen.repository_folder, placeholder="The whole repository")
        with row():
            connect = st.form_submit_button("Connect", type="primary")
            disconnect = bool(chosen.repository) and st.form_submit_button("Disconnect")
        if connect:
            with st.spinner("Cloning"):
                repository.connect(db, location, branch, folder)
        if disconnect:
            repository.disconnect(db)
        if connect or disconnect:
            st.rerun()
