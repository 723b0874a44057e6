"""Small controls that several pages share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import streamlit as st
from markupsafe import Markup

from pages.widgets.text import literal
from pages.widgets.url import Choice, bound, choice_param
from store import issues
from store.database import Database
from store.errors import TracesiftError

HOSTED_NOTICE = "Trace text is sent to the project's hosted judge. It stops at the spend cap in Settings."


def row() -> "st.delta_generator.DeltaGenerator":
    return st.container(horizontal=True, vertical_alignment="center")


def switch(name: str, labels: Mapping[Choice, str]) -> Choice:
    """One of a few views, kept in the URL under that name."""
    chosen = choice_param(name, list(labels))
    st.segmented_control(
        name.capitalize(),
        list(labels),
        format_func=labels.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bound(name, chosen),
    )
    return chosen


def figure(label: str, value: str, explanation: str) -> None:
    card = (
        '<div class="ts-muted">{}</div><div style="font-size:1.2rem;font-weight:600;margin:.1rem 0">{}</div>'
    )
    with st.container(border=True, height="stretch"):
        below = Markup('<div class="ts-muted" style="font-size:.88rem">{}</div>').format(explanation)
        st.html(Markup(card).format(label, value) + below)


@contextmanager
def errors_in_place() -> Iterator[None]:
    """Show what went wrong beside the control, and draw the rest of the page."""
    try:
        yield
    except TracesiftError as error:
        st.error(literal(error))


def confirmed(label: str, warning: str, action: str, *, icon: str, key: str, disabled: bool = False) -> bool:
    """A button that says what will happen first. True once the person goes ahead."""
    rounds = st.session_state.get(f"{key}-round", 0)  # a new key closes the popover
    with (
        st.popover(
            label, icon=f":material/{icon}:", key=f"{key}-{rounds}", on_change="rerun", disabled=disabled
        ),
        st.container(width=340),
    ):
        st.markdown(literal(warning))
        if agreed := st.button(action, key=f"{key}-agree-{rounds}", type="primary"):
            st.session_state[f"{key}-round"] = rounds + 1
    return agreed


def issue_form(db: Database, kind: str) -> tuple[str, int] | None:
    """A name and an issue for a new dataset or queue, once they are submitted."""
    names = {issue.id: issue.name for issue in issues.list_issues(db)}
    with (
        st.popover(f"New {kind}", icon=":material/add:", type="primary", disabled=not names),
        st.form(f"new-{kind}", border=False, width=380),
    ):
        name = st.text_input("Name")
        issue_id = st.selectbox("From the issue", list(names), format_func=lambda id: f"#{id} {names[id]}")
        st.caption("Search results, clusters and the trace list can be added too, from their own pages.")
        return (name, issue_id) if st.form_submit_button("Create", type="primary") and issue_id else None
