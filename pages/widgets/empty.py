"""Empty states: what is missing, and what to do about it."""

import streamlit as st
from markupsafe import Markup

from pages.widgets.links import page_url, show_link
from pages.widgets.text import icon as icon_html
from store import trajectories
from store.database import Database


def empty_state(title: str, advice: str, *, icon: str = "inbox") -> "st.delta_generator.DeltaGenerator":
    """`icon` is a Material Symbol's bare name. Returns a centred row for the button or link that helps."""
    with st.container(border=True, horizontal_alignment="center"):
        st.html(
            Markup('<div class="ts-empty">{}<h3>{}</h3><p class="ts-muted">{}</p></div>').format(
                icon_html(icon), title, advice
            )
        )
        actions = st.container(horizontal=True, horizontal_alignment="center")
        st.space("small")
    return actions


def needs_traces(db: Database) -> bool:
    """True, after pointing to the Import page, where the project has no conversations."""
    if trajectories.count(db):
        return False
    with empty_state("No conversations yet", "Import your agent's traces to get started.", icon="forum"):
        show_link("Import traces", page_url("import"), icon="upload", look="primary")
    return True
