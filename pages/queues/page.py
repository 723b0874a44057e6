"""Review queues."""

import streamlit as st

from engine.queues.queues import add_to_queue, next_unreviewed
from engine.text.display import shorten
from pages.queues.review import show_review, verdict_badge
from pages.widgets.controls import confirmed, errors_in_place, issue_form, switch
from pages.widgets.empty import empty_state
from pages.widgets.links import go, page_url, show_link
from pages.widgets.numbers import ago
from pages.widgets.session import current_db
from pages.widgets.table import Column, Row, clear_selection, page_offset, show_pager, show_table
from pages.widgets.text import muted, page_header
from pages.widgets.url import int_param
from store import evidence, queues
from store.database import Database

PAGE_SIZE = 50
TABS = {"review": "Review", "all": "All conversations"}
QUEUE_COLUMNS = (
    Column("Queue", "main"),
    Column("Reviewed", "number"),
    Column("Bad", "number"),
    Column("Left", "number"),
)
ITEM_COLUMNS = (Column("Request", "main"), Column("Verdict"), Column("Note"), Column("Reviewed", "number"))


def show() -> None:
    db = current_db()
    if name := st.query_params.get("name"):
        _show_queue(db, name)
        return
    with page_header(
        "Review queues", "Read conversations one by one. Your verdicts become feedback for the next run."
    ):
        asked = issue_form(db, "queue")
    if asked:
        with errors_in_place():
            add_to_queue(db, asked[0], evidence.trajectories_of(db, asked[1]))
            go(page_url("queues", name=asked[0].strip()))
    if not (listing := queues.listing(db)):
        advice = "Tick conversations in the trace list, a search or a cluster, and choose Add to queue."
        with empty_state("No queues yet", advice, icon="rate_review"):
            show_link("Open the traces", page_url("traces"), look="button")
        return
    rows = [
        Row(
            [
                q["name"],
                f"{q['reviewed']:,} of {q['conversations']:,}",
                f"{q['bad']:,}",
                f"{q['conversations'] - q['reviewed']:,}",
            ],
            page_url("queues", name=q["name"]),
        )
        for q in listing
    ]
    show_table(QUEUE_COLUMNS, rows, key="queues")


def _show_queue(db: Database, name: str) -> None:
    show_link("Review queues", page_url("queues"), icon="arrow_back")
    verdicts = queues.verdicts(db, name)
    reviewed = sum(verdict is not None for verdict in verdicts.values())
    with page_header(name, f"{reviewed:,} of {len(verdicts):,} reviewed"):
        tab = switch("tab", TABS)
        if confirmed(
            "Delete",
            "The queue is deleted. The feedback that it gave stays.",
            "Delete the queue",
            icon="delete",
            key="delete-queue",
        ):
            queues.delete(db, name)
            go(page_url("queues"))
    if not verdicts:
        empty_state(
            "Nothing to review",
            "Add conversations from the trace list, a search or a cluster.",
            icon="rate_review",
        )
        return
    key = asked if (asked := int_param("item")) in verdicts else next_unreviewed(verdicts)
    if tab == "review" and key is not None:
        show_review(db, name, verdicts, key)
        return
    if reviewed == len(verdicts):
        st.success(
            "All reviewed. The verdicts are now feedback, which the next run takes into account.",
            icon=":material/done_all:",
        )
    _show_items(db, name, list(verdicts))


def _show_items(db: Database, name: str, order: list[int]) -> None:
    rows = [
        Row(
            [
                shorten(item.request, 200) or item.id,
                verdict_badge(item.verdict),
                shorten(item.note, 60),
                muted(ago(item.reviewed_at)),
            ],
            page_url("queues", name=name, item=item.trajectory),
            item.trajectory,
        )
        for item in queues.items(db, name, order[page_offset(len(order), PAGE_SIZE) :][:PAGE_SIZE])
    ]
    ticked = show_table(ITEM_COLUMNS, rows, key="queue-items", selectable=True)
    show_pager(len(order), PAGE_SIZE)
    if st.button("Remove from queue", icon=":material/remove:", disabled=not ticked):
        queues.remove(db, name, ticked)
        clear_selection("queue-items")
        st.rerun()
