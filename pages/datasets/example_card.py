"""One example: the end of its input beside its assertions, and the form that edits them."""

from collections.abc import Callable

import streamlit as st
from markupsafe import Markup

from engine.datasets.cuts import possible_ends
from engine.datasets.examples import Example
from engine.text.display import shorten
from engine.text.transcript import speaker, turn_text
from pages.widgets.controls import errors_in_place
from pages.widgets.conversation import show_excerpt
from pages.widgets.dialog import dialog
from pages.widgets.links import link, trajectory_url
from pages.widgets.numbers import counted
from pages.widgets.text import muted, show_line, show_text
from store.database import Database

NEW_ASSERTIONS = 1

Save = Callable[[list[tuple[str, str]], int | None], object]


def source_link(example: Example) -> Markup:
    return link(shorten(example.trajectory.id, 40), trajectory_url(example.trajectory.key, example.turns))


def show_example(db: Database, example: Example) -> None:
    given, wanted = st.columns(2, gap="medium")
    with given:
        show_line(muted(f"Input: {counted(example.length, 'turn')}, ending with"))
        if example.input_end is not None:
            show_excerpt(db, example.trajectory.key, [example.input_end], before=1)
    with wanted:
        show_line(muted("A right answer"))
        for assertion in example.assertions:
            entry = '<div class="ts-id">{}</div><div class="ts-text">{}</div>'
            st.html(Markup(entry).format(assertion.key, assertion.comment))
        if not example.assertions:
            show_text("No assertions yet. Edit the example to say what a right answer must do.", quiet=True)


@dialog("Edit the example", width="medium")
def edit_example(example: Example, save: Save) -> None:
    turns, ends = example.trajectory.turns, possible_ends(example.trajectory)
    pairs = [(a.key, a.comment) for a in example.assertions] + [("", "")] * NEW_ASSERTIONS
    with st.form(f"example-{example.trajectory.key}", border=False):
        last_turn = st.selectbox(
            "The input ends with",
            ends,
            ends.index(example.length - 1) if example.length - 1 in ends else None,
            format_func=lambda at: f"{at}. {speaker(turns[at])}: {shorten(turn_text(turns[at]), 80)}",
        )
        edited = []
        for number, (key, comment) in enumerate(pairs, 1):
            short, long = st.columns([2, 5])
            label = f"Assertion {number}" if comment else "New assertion"
            comment = long.text_area(label, comment, height=100, placeholder="The agent must…")
            key = short.text_input(f"Key {number}", key, placeholder="Optional")
            edited.append((key, comment) if comment.strip() else ("", ""))
        st.caption(
            "Empty an assertion to remove it. A judge grades those that you word; the issue's evaluator, the rest."
        )
        if st.form_submit_button("Save", type="primary"):
            with errors_in_place():
                save(edited, last_turn)
                st.rerun()
