"""One result: why it is there, the turns that show it, and whether that is right."""

import streamlit as st
from markupsafe import Markup

from engine.search.ranking import Hit, Standing
from pages.widgets.badges import Colour, badge
from pages.widgets.conversation import show_excerpt
from pages.widgets.links import link, trajectory_url
from pages.widgets.text import show_line, show_text
from pages.widgets.url import set_params
from store import verdicts
from store.database import Database

COLOURS: dict[Standing, Colour] = {"match": "green", "unsure": "orange"}
STAYS_IN_VIEW = """<style>
div:has(> .st-key-search-pane) { position: sticky; top: 1rem; max-height: calc(100vh - 2rem); overflow-y: auto; }
</style>"""


def score_badge(hit: Hit) -> Markup:
    if hit.mark is not None:
        return badge("Match", "violet", "check") if hit.mark else badge("No match", "red", "close")
    if hit.outcome == "not_judged":
        return badge("None")
    return badge(f"{hit.score:.0%}", COLOURS.get(hit.outcome, "gray"))


def show_hit(db: Database, question: str, hit: Hit, following: int | None) -> None:
    """A mark moves on to the `following` result."""

    def mark(is_match: bool | None) -> None:
        verdicts.set_marks(db, question, [hit.trajectory], is_match)
        set_params(open=hit.trajectory if is_match is None else following)

    st.html(STAYS_IN_VIEW)
    with st.container(border=True, key="search-pane"):
        with st.container(horizontal=True, vertical_alignment="center"):
            show_line(
                score_badge(hit), link("Open the conversation", trajectory_url(hit.trajectory, hit.turns))
            )
            # The keys name the result, so that a click cannot land on another while the list is changing.
            if hit.mark is None:
                yes, no = ("Right", "Wrong") if hit.outcome == "match" else ("Match", "No match")
                for label, icon, is_match, tip in (
                    (yes, "check", True, "It matches the question. Results like it move up."),
                    (no, "close", False, "It does not match the question. Results like it move down."),
                ):
                    key = f"mark-{icon}-{hit.trajectory}"
                    st.button(label, key, tip, mark, (is_match,), icon=f":material/{icon}:")
            else:
                st.button("Clear mark", f"unmark-{hit.trajectory}", on_click=mark, args=(None,))
        if hit.reason:
            show_text(hit.reason, quiet=True)
        show_excerpt(db, hit.trajectory, hit.turns, before=1, after=1, most=5)
