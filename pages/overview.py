"""The Agent Overview: the document, its editor, the preferences in it, and its history."""

import streamlit as st

from engine.board.wording import label
from engine.overview.document import read
from pages.board.controls import apply_style
from pages.board.overview_document import show_document, show_editor
from pages.board.overview_memory import show_preferences, show_suppressed
from pages.board.overview_revisions import show_revisions
from pages.widgets.session import current_db
from pages.widgets.text import page_header
from pages.widgets.url import bound, choice_param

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
    tab = choice_param("tab", list(TABS))
    st.segmented_control(
        "Show",
        list(TABS),
        format_func=label,
        required=True,
        label_visibility="collapsed",
        **bound("tab", tab),
    )
    with st.container(key=f"overview-{tab}"):
        TABS[tab](db, current)
