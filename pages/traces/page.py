"""Traces: the filterable table, or the conversation that the URL names."""

import streamlit as st

from pages.settings.safekeeping import DELETE_JOB, delete_button
from pages.traces.viewer import show_viewer
from pages.widgets.empty import empty_state, needs_traces
from pages.widgets.filters import filter_bar
from pages.widgets.jobs import show_job
from pages.widgets.links import here_url
from pages.widgets.numbers import counted
from pages.widgets.selection import selection_actions
from pages.widgets.session import current_db
from pages.widgets.text import page_header
from pages.widgets.trace_table import trace_table
from pages.widgets.url import bound, choice_param, int_param
from store import trajectories
from store.database import Database
from store.records.filters import Filters

ORDERS: dict[str, trajectories.Order] = {
    "newest": "newest",
    "oldest": "oldest",
    "longest": "longest",
    "slowest": "slowest",
    "errors": "most errors",
    "feedback": "worst feedback",
}


def show() -> None:
    db = current_db()
    if (key := int_param("trace")) is not None:
        show_viewer(db, key)
    elif conversation_id := st.query_params.get("id"):
        show_viewer(db, trajectories.key_of(db, conversation_id))
    else:
        _show_list(db)


def _show_list(db: Database) -> None:
    page_header("Traces")
    show_job(db, DELETE_JOB)
    if needs_traces(db):
        return
    filters = _with_text_looked_up(db, filter_bar(db))
    total = trajectories.count(db, filters)
    if not total:
        empty_state("No conversations match", "Remove a filter to see more.", icon="filter_list_off")
        return
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    sort = choice_param("sort", list(ORDERS))
    ticked = trace_table(
        db, filters, key="traces", order=ORDERS[sort], total=total, url=lambda key: here_url(trace=key)
    )
    with toolbar:
        everything = counted(total, "conversation")
        st.markdown(
            f"**{len(ticked)} selected** of {everything}" if ticked else f"**{everything}**", width="content"
        )
        take_all = bool(ticked) and len(ticked) < total and st.checkbox(f"Select all {total:,}")
        st.space("stretch")
        if ticked:
            selection_actions(
                db,
                lambda: dict.fromkeys(trajectories.keys(db, filters) if take_all else ticked, ()),
                "traces",
                key="traces",
            )
        if ticked and not take_all:  # deleting by filter is in Settings
            delete_button(db, ticked, key="delete-ticked")
        st.selectbox(
            "Sort",
            ORDERS,
            format_func=lambda name: f"{ORDERS[name].capitalize()} first",
            label_visibility="collapsed",
            width=190,
            **bound("sort", sort),
        )


def _with_text_looked_up(db: Database, filters: Filters) -> Filters:
    """Looking for text reads every turn, so it is done once, and not again on each tick, sort and page."""
    if not filters.text or filters.keys is not None:
        return filters
    asked = (db, filters.text, trajectories.latest_revision(db))
    if st.session_state.get("text-asked") != asked:
        st.session_state["text-keys"] = trajectories.keys(db, Filters(text=filters.text))
        st.session_state["text-asked"] = asked
    return filters.model_copy(update={"text": None, "keys": st.session_state["text-keys"]})
