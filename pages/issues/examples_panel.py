"""An issue's regression examples, to edit, accept or reject, and to put in a dataset."""

from collections import Counter
from functools import partial

import streamlit as st

from engine.datasets import examples
from engine.datasets.datasets import add_issue
from engine.datasets.examples import Example
from pages.datasets.example_card import edit_example, show_example, source_link
from pages.widgets.badges import Colour, badge
from pages.widgets.controls import errors_in_place, row, switch
from pages.widgets.links import page_url, show_link
from pages.widgets.numbers import counted
from pages.widgets.table import page_offset, show_pager
from pages.widgets.text import show_line, show_text
from store import datasets
from store.database import Database
from store.records.example import ExampleStatus
from store.records.issue import Issue

PAGE_SIZE = 5
COLOURS: dict[ExampleStatus, Colour] = {"proposed": "gray", "accepted": "green", "rejected": "red"}
VIEWS = ["all", *COLOURS]


def examples_panel(db: Database, issue: Issue) -> None:
    statuses = examples.statuses(db, issue.id)
    if not statuses:
        show_text("Each piece of evidence becomes an example, and this issue has none.", quiet=True)
        return
    counts = Counter[str](statuses.values()) + Counter({"all": len(statuses)})
    with row():
        view = switch("examples", {name: f"{name.capitalize()} {counts[name]:,}" for name in VIEWS})
        st.space("stretch")
        if added := st.session_state.pop("examples-added", None):
            show_link(*added, icon="check_circle")
        _add_to_dataset(db, issue)
    keys = [key for key, status in statuses.items() if view in ("all", status)]
    if not keys:
        show_text(f"No {view} examples.", quiet=True)
        return
    for example in examples.of_issue(db, issue.id, keys[page_offset(len(keys), PAGE_SIZE) :][:PAGE_SIZE]):
        _show_card(db, issue, example)
    show_pager(len(keys), PAGE_SIZE)


def _show_card(db: Database, issue: Issue, example: Example) -> None:
    key = example.trajectory.key

    def decision(label: str, icon: str, status: ExampleStatus) -> None:
        st.button(
            label,
            key=f"{status}-{key}",
            icon=f":material/{icon}:",
            on_click=examples.decide,
            args=(db, issue.id, [key], status),
        )

    with st.container(border=True, key=f"example-card-{key}"):
        with row():
            show_line(badge(example.status.capitalize(), COLOURS[example.status]), source_link(example))
            if st.button("Edit", key=f"edit-{key}", icon=":material/edit:", type="tertiary"):
                edit_example(example, partial(examples.edit, db, issue.id, key))
            if example.status == "proposed":
                decision("Reject", "close", "rejected")
                decision("Accept", "check", "accepted")
            else:
                decision("Take back", "undo", "proposed")
        show_example(db, example)


def _add_to_dataset(db: Database, issue: Issue) -> None:
    rounds = st.session_state.get("examples-round", 0)  # a new key closes the popover
    popover = st.popover(
        "Add to dataset",
        icon=":material/dataset:",
        type="primary",
        key=f"examples-dataset-{rounds}",
        on_change="rerun",
    )
    with popover, st.form(f"examples-form-{rounds}", border=False, width=340), errors_in_place():
        existing = st.selectbox("Existing dataset", names) if (names := datasets.names(db)) else ""
        name = (
            st.text_input(f"{'Or a new' if names else 'New'} dataset", placeholder="Name").strip() or existing
        )
        accepted_only = st.checkbox("Only accepted examples", help="Rejected ones are always left out.")
        if st.form_submit_button("Add", type="primary"):
            count = add_issue(db, name, issue.id, accepted_only=accepted_only)
            st.session_state["examples-round"] = rounds + 1
            st.session_state["examples-added"] = (
                f"Added {counted(count, 'example')} to {name}",
                page_url("datasets", name=name),
            )
            st.rerun()
