"""The Agent Overview: the document, its editor, the preferences in it, and its history."""

import streamlit as st

from engine.overview.document import read
from pages.issues.controls import apply_style
from pages.issues.view import show_tabs
from pages.overview.document import show_document, show_editor
from pages.overview.memory import show_preferences, show_suppressed
from pages.overview.revisions import show_revisions
from pages.widgets.session import current_db
from pages.widgets.text import page_header

TABS = {
    "read": show_document,
    "edit": show_editor,
    "preferences": show_preferences,
    "suppressed": show_suppressed,
    "revisions": show_revisions,
}


def show() -> None:
    db = current_db()
    apply_style()
    current = read(db)
    with page_header(
        "Agent Overview", "Every run reads this brief and keeps it up to date. What you write stays."
    ):
        st.download_button(
            "Download",
            current.markdown,
            "agent-overview.md",
            "text/markdown",
            icon=":material/download:",
            on_click="ignore",
        )
    tab = show_tabs("tab", list(TABS))
    with st.container(key=f"overview-{tab}"):
        TABS[tab](db, current)
