"""What can be done with chosen conversations: add them to a dataset, a review queue or an issue."""

from collections.abc import Callable, Mapping, Sequence

import streamlit as st

from engine.text.display import label as category_label
from pages.widgets.links import issue_url, page_url, show_link
from pages.widgets.numbers import counted
from pages.widgets.text import literal
from store.database import Database
from store.errors import TracesiftError
from store.vocabulary import CATEGORIES, SEVERITIES

Selection = Mapping[int, Sequence[int]]
Outcome = tuple[str, str]  # what was done, and where to see it


def selection_actions(
    db: Database,
    selection: Selection | Callable[[], Selection],
    source: str,
    key: str,
    *,
    question: str | None = None,
) -> None:
    """Three buttons, "Add to dataset", "Add to queue" and "Add to issue", each with a small form.

    `selection` is {trajectory key: turn keys}, with no turn keys for a whole conversation; or a function that
    gives it, where it is costly. `source` is recorded on dataset examples. `question` is kept on a new issue,
    so that a judge can find more of it. The buttons are disabled while nothing is selected.
    """
    forms: tuple[tuple[str, str, Callable[[], Outcome | None]], ...] = (
        ("Add to dataset", "dataset", lambda: _dataset_form(db, chosen, source, key)),
        ("Add to queue", "rate_review", lambda: _queue_form(db, chosen, key)),
        ("Add to issue", "flag", lambda: _issue_form(db, chosen, key, question)),
    )

    def chosen() -> dict[int, list[int]]:
        found = selection() if callable(selection) else selection
        return {trajectory: list(turns) for trajectory, turns in found.items()}

    # A new round gives the popovers new keys, which closes them and clears their forms.
    rounds = st.session_state.get(f"{key}-round", 0)
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        for label, icon, form in forms:
            popover = st.popover(
                label,
                icon=f":material/{icon}:",
                disabled=not selection,
                key=f"{key}-{icon}-{rounds}",
                on_change="rerun",
            )
            if popover.open:
                with popover, st.container(width=340):
                    try:
                        outcome = form()
                    except TracesiftError as error:
                        st.error(literal(error))
                        continue
                if outcome:
                    st.session_state[f"{key}-round"] = rounds + 1
                    st.session_state[f"{key}-outcome"] = outcome
                    st.rerun()
        if outcome := st.session_state.pop(f"{key}-outcome", None):
            show_link(*outcome, icon="check_circle")


def _name_form(kind: str, names: Sequence[str], key: str) -> str | None:
    with st.form(f"{key}-{kind}-form", border=False):
        existing = st.selectbox(f"Existing {kind}", names) if names else None
        new = st.text_input(f"{'Or a new' if names else 'New'} {kind}", placeholder="Name").strip()
        if not st.form_submit_button("Add", type="primary"):
            return None
    if not (new or existing):
        raise TracesiftError(f"Give the {kind} a name.")
    return new or existing


def _dataset_form(
    db: Database, chosen: Callable[[], dict[int, list[int]]], source: str, key: str
) -> Outcome | None:
    from engine.datasets.datasets import add_to_dataset
    from store import datasets

    if not (name := _name_form("dataset", datasets.names(db), key)):
        return None
    add_to_dataset(db, name, selection := chosen(), source)
    return _added(selection, name), page_url("datasets", name=name)


def _queue_form(db: Database, chosen: Callable[[], dict[int, list[int]]], key: str) -> Outcome | None:
    from engine.queues.queues import add_to_queue
    from store import queues

    if not (name := _name_form("queue", queues.names(db), key)):
        return None
    add_to_queue(db, name, list(selection := chosen()))
    return _added(selection, name), page_url("queues", name=name)


def _issue_form(
    db: Database, chosen: Callable[[], dict[int, list[int]]], key: str, question: str | None
) -> Outcome | None:
    from engine.issues import triage
    from store import issues

    names = {issue.id: issue.name for issue in issues.list_issues(db)}
    kinds = ["New issue", "Existing issue"]
    kind = bool(names) and st.segmented_control(
        "Add to",
        kinds,
        default=kinds[0],
        required=True,
        label_visibility="collapsed",
        key=f"{key}-issue-kind",
    )
    with st.form(f"{key}-issue-form", border=False):
        if kind == kinds[1]:
            issue_id = st.selectbox("Issue", list(names), format_func=lambda id: f"#{id} {names[id]}")
            if not st.form_submit_button("Add", type="primary"):
                return None
            triage.flag(db, issue_id, selection := chosen())
            return _added(selection, f"issue #{issue_id}"), issue_url(issue_id)
        name = st.text_input("Issue name", question or "", placeholder="What goes wrong")
        category = st.selectbox("Category", CATEGORIES, CATEGORIES.index("flawed_plan"), category_label)
        severity = st.selectbox("Severity", SEVERITIES, 1, str.capitalize)
        if not st.form_submit_button("Create issue", type="primary"):
            return None
    issue = triage.create_issue(db, name, category, severity, selection := chosen(), question=question)
    return _added(selection, f"issue #{issue.id}"), issue_url(issue.id)


def _added(selection: Selection, place: str) -> str:
    return f"Added {counted(len(selection), 'conversation')} to {place}"
