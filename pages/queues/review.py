"""Reviewing a queue, one conversation at a time, by key."""

from pathlib import Path

import streamlit as st
from markupsafe import Markup

from engine.queues import queues
from engine.text.display import shorten
from pages.widgets.badges import Colour, badge
from pages.widgets.controls import row
from pages.widgets.conversation import show_conversation
from pages.widgets.links import here_url, issue_url, link, trajectory_url
from pages.widgets.selection import selection_actions
from pages.widgets.table import Column, Row, show_table
from pages.widgets.text import muted, show_line
from pages.widgets.url import set_params
from store import evidence
from store import queues as stored
from store.database import Database
from store.queues import QueueItem, ReviewVerdict

NEIGHBOURS = 4
VERDICTS: dict[ReviewVerdict, tuple[Colour, str]] = {
    "good": ("green", "thumb_up"),
    "bad": ("red", "thumb_down"),
    "unsure": ("orange", "help"),
}

_note_keys = st.components.v2.component(
    "note_keys", js=Path(__file__).with_name("note_keys.js").read_text(encoding="utf-8"), isolate_styles=False
)


def verdict_badge(verdict: ReviewVerdict | None) -> Markup:
    return badge(verdict.capitalize(), *VERDICTS[verdict]) if verdict else muted("To review")


def show_review(db: Database, name: str, verdicts: dict[int, ReviewVerdict | None], key: int) -> None:
    order, item, found = list(verdicts), queues.item(db, name, key), evidence.issues_of(db, key)
    at, marked = order.index(key), [turn for turns in found.values() for turn in turns]
    reading, judging = st.columns([5, 3], gap="medium")
    with reading:
        show_line(
            Markup("<b>{:,} of {:,}</b>").format(at + 1, len(order)),
            link(shorten(item.id, 40), trajectory_url(key, marked)),
            verdict_badge(item.verdict),
            *(link(badge(f"Issue #{issue}", "violet", "flag"), issue_url(issue)) for issue in found),
        )
        with st.container(height=640, key=f"review-conversation-{key}", autoscroll=False):
            show_conversation(db, key, marked)
    with judging:
        with st.container(border=True, key="review-panel"):
            _show_controls(db, name, item)
            with row():
                for label, shortcut, to in (("Previous", "K", at - 1), ("Next", "J", at + 1)):
                    target = order[to % len(order)]
                    st.button(
                        label,
                        shortcut=shortcut,
                        width="stretch",
                        on_click=set_params,
                        kwargs={"item": target},
                    )
        selection_actions(db, {key: []}, f"queue: {name}", "review")
        nearby = stored.items(db, name, order[max(at - NEIGHBOURS, 0) :][: 2 * NEIGHBOURS + 1])
        rows = [
            Row(
                [shorten(one.request, 80) or one.id, verdict_badge(one.verdict)],
                here_url(item=one.trajectory),
                current=one.trajectory == key,
            )
            for one in nearby
        ]
        show_table([Column("In this queue", "main"), Column("Verdict")], rows, key="nearby")
        _note_keys(key="note-keys")


def _show_controls(db: Database, name: str, item: QueueItem) -> None:
    key, note_key = item.trajectory, f"note-{name}-{item.trajectory}"

    def save_note() -> None:
        queues.review(db, name, key, queues.item(db, name, key).verdict, st.session_state[note_key])

    def give(verdict: ReviewVerdict | None) -> None:
        queues.review(db, name, key, verdict, st.session_state.get(note_key, item.note))
        set_params(item=queues.next_unreviewed(stored.verdicts(db, name), key) if verdict else key)

    with row():
        for verdict in VERDICTS:
            st.button(
                verdict.capitalize(),
                shortcut=verdict[0],
                type="primary" if verdict == item.verdict else "secondary",
                width="stretch",
                on_click=give,
                args=[verdict],
            )
    st.text_input(
        "Note", item.note, key=note_key, on_change=save_note, placeholder="Press N to write, Enter to save"
    )
    if item.verdict:
        st.button(
            "Take the verdict back", icon=":material/undo:", type="tertiary", on_click=give, args=[None]
        )
