"""The triage log, with an Undo beside everything that a person did."""

import streamlit as st
from markupsafe import Markup

from engine.issues.activity import describe
from pages.issues.controls import button
from pages.widgets.links import issue_url, link
from pages.widgets.numbers import ago
from pages.widgets.table import page_offset, show_pager
from pages.widgets.text import icon, muted
from store import actions
from store.database import Database
from store.records.action import Action

PAGE_ACTIONS = 30


def show_activity(db: Database, issue_id: int | None = None) -> None:
    log = actions.log(db, issue_id, with_undone=True)[::-1]
    page = log[page_offset(len(log), PAGE_ACTIONS, "log") :][:PAGE_ACTIONS]
    st.html(
        Markup().join(_action(action, linked=issue_id is None) for action in page) or muted("Nothing yet.")
    )
    show_pager(len(log), PAGE_ACTIONS, "log")


def entry(body: object, *after: str, symbol: str = "") -> Markup:
    """A row of a plain list: the body takes the spare width."""
    return Markup('<div class="ts-entry">{}<div>{}</div>{}</div>').format(
        icon(symbol) if symbol else "", body, Markup().join(after)
    )


def _action(action: Action, *, linked: bool) -> Markup:
    body = Markup("<bdi>{}</bdi>").format(describe(action))
    if action.undone:
        return entry(muted(Markup("<s>{}</s>").format(body)), muted("Undone"), symbol="undo")
    if linked:
        body = link(body, issue_url(action.issue))
    if action.kind == "comment":
        body += Markup('<div class="ts-text">{}</div>').format(action.value)
    undo = button("Undo", "undo", ids=[action.id], plain=True) if action.by_person else ""
    return entry(
        body, muted(ago(action.made_at)), undo, symbol="person" if action.by_person else "play_circle"
    )
