"""The triage actions that need an answer first."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from engine.issues import triage
from engine.issues.report import issue_markdown
from engine.issues.triage import Outcome
from engine.text.display import conversations
from pages.issues.controls import desk
from pages.widgets.dialog import dialog
from pages.widgets.table import clear_selection
from pages.widgets.text import literal
from store import issues
from store.database import Database
from store.records.issue import BoardRow


def answer(db: Database, command: dict[str, Any] | None, rows: Sequence[BoardRow]) -> None:
    match command:
        case {"verb": "ask-merge", "ids": ids} if ids:
            _merge(db, ids, rows)
        case {"verb": "ask-split", "ids": keys, "issue": issue_id}:
            _split(db, issue_id, keys)
        case {"verb": "ask-edit", "issue": issue_id}:
            issue = issues.get(db, issue_id)
            _edit(db, issue_id, issue.name, issue.description)
        case {"verb": "ask-markdown", "issue": issue_id}:
            _markdown(issue_id, issue_markdown(db, issue_id))


@dialog("Merge issues")
def _merge(db: Database, ids: list[int], rows: Sequence[BoardRow]) -> None:
    """Several chosen issues merge into one of them. A single one merges into any other."""
    names = {
        row.issue.id: f"#{row.issue.id} {row.issue.name}"
        for row in sorted(rows, key=lambda row: (row.issue.status == "closed", -row.count))
        if not row.issue.merged_into and (row.issue.id in ids) == (len(ids) > 1)
    }
    if not names:
        st.info("There is no other issue to merge with.")
        return
    with st.form("merge", border=False):
        chosen = ", ".join(f"#{issue_id}" for issue_id in ids)
        into = st.selectbox(literal(f"Merge {chosen} into"), list(names), format_func=names.__getitem__)
        st.caption("That issue takes the evidence, now and in later runs. You can undo this.")
        if st.form_submit_button("Merge", type="primary"):
            _finish(db, lambda: triage.merge(db, ids, into))


@dialog("Split off into a new issue")
def _split(db: Database, issue_id: int, keys: list[int]) -> None:
    if not keys:
        st.info("First tick the conversations that have a different cause.")
        return
    with st.form("split", border=False):
        name = st.text_input("Name of the new issue", placeholder="What goes wrong in these")
        if st.form_submit_button(f"Move {conversations(len(keys))}", type="primary"):
            _finish(db, lambda: triage.split(db, issue_id, keys, name))


@dialog("Edit issue", width="medium")
def _edit(db: Database, issue_id: int, name: str, description: str) -> None:
    with st.form("edit", border=False):
        new_name = st.text_input("Name", name)
        new_description = st.text_area("Description", description, height=200)
        st.caption("Runs never overwrite what you change here.")
        if st.form_submit_button("Save", type="primary"):
            changed_name = None if new_name == name else new_name
            changed_description = None if new_description == description else new_description
            _finish(
                db, lambda: triage.reword(db, issue_id, name=changed_name, description=changed_description)
            )


@dialog("Copy as Markdown", width="large")
def _markdown(issue_id: int, markdown: str) -> None:
    st.caption("Personal data in the evidence is masked. The copy button is at the top right of the text.")
    st.code(markdown, language=None, wrap_lines=True, height=420)
    st.download_button(
        "Download", markdown, f"issue-{issue_id}.md", icon=":material/download:", on_click="ignore"
    )


def _finish(db: Database, work: Callable[[], Outcome]) -> None:
    own = desk(db)
    if own.attempt(work):
        clear_selection("board")
        st.rerun()
    elif own.notice:
        st.error(literal(own.notice.message))
        own.notice = None
