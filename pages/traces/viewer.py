"""One conversation: its turns a page at a time, its timeline, and what is known about it."""

from collections.abc import Sequence
from math import ceil

import streamlit as st
from markupsafe import Markup

from engine.text.display import shorten
from pages.traces.details import show_details
from pages.traces.timeline import show_timeline
from pages.traces.whole_turn import show_whole_turn
from pages.widgets.badges import badge, rating_badge
from pages.widgets.conversation import PAGE_TURNS, page_html
from pages.widgets.empty import empty_state
from pages.widgets.links import here_url, show_link
from pages.widgets.numbers import counted
from pages.widgets.selection import selection_actions
from pages.widgets.table import show_page_links
from pages.widgets.text import muted, page_header, show_line
from pages.widgets.trace_table import listed_time
from pages.widgets.url import bound, int_param, int_params, set_params
from store import trajectories, turn_pages
from store.database import Database
from store.records.filters import Filters

VIEWER_PARAMS = ("trace", "id", "turn", "mark", "find", "whole", "part")


def show_viewer(db: Database, key: int) -> None:
    back = here_url(**dict.fromkeys(VIEWER_PARAMS))
    summary = next(iter(trajectories.summaries(db, Filters(keys=[key]))), None)
    if summary is None:
        with empty_state(
            "This conversation is not here", "It was deleted, or its import was undone.", icon="search_off"
        ):
            show_link("All traces", back, look="button")
        return
    marks = int_params("mark")
    highlighted = turn_pages.positions_of(db, {key: marks})[key] if marks else []
    focus = int_param("turn")
    focus = next(iter(highlighted), None) if focus is None else min(focus, max(summary.turn_count - 1, 0))

    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            show_link("Traces", back, icon="arrow_back")
            st.space("stretch")
            flagged = turn_pages.keys_at(db, key, [] if focus is None else [focus, *highlighted])
            selection_actions(db, {key: flagged}, "viewer", key="viewer")
        page_header(shorten(summary.request, 110) or shorten(summary.id, 110))
        show_line(
            Markup('<bdi class="ts-id">{}</bdi>').format(shorten(summary.id, 80)),
            muted(listed_time(summary)),
            muted(counted(summary.turn_count, "turn")),
            badge(counted(summary.error_count, "error"), "red", "error") if summary.error_count else "",
            rating_badge(summary.rating),
        )
    if "whole" in st.query_params and focus is not None:
        show_whole_turn(db, key, focus)
        return
    reading, details = st.columns([5, 2], gap="medium")
    with reading:
        timeline = st.container()
        _show_turns(db, key, summary.turn_count, highlighted, focus, has_errors=summary.error_count > 0)
    with details:
        show_details(db, summary)
    with timeline:  # drawn last, so that the words need not wait for it
        show_timeline(db, key, summary.turn_count)


def _show_turns(
    db: Database,
    key: int,
    turn_count: int,
    highlighted: Sequence[int],
    focus: int | None,
    *,
    has_errors: bool,
) -> None:
    find = st.query_params.get("find", "")
    matches = turn_pages.find(db, key, find) if find else []
    if matches and int_param("turn") is None:
        focus = matches[0]
    with st.container(horizontal=True, vertical_alignment="center", key="viewer-tools"):
        st.text_input(
            "Find in this conversation",
            placeholder="Find in this conversation",
            icon=":material/search:",
            label_visibility="collapsed",
            **bound("find", find, lambda text: {"find": text, "turn": None}),
        )
        if find:
            _step_through(matches, focus, "match", "matches")
        elif has_errors:
            _step_through(turn_pages.failed_positions(db, key), focus, "error", "errors")
    page = (focus or 0) // PAGE_TURNS
    _show_pager(turn_count, page)
    st.html(page_html(db, key, page, highlighted, lambda at: here_url(turn=at), focus=focus, find=find))
    _show_pager(turn_count, page)


def _step_through(positions: Sequence[int], focus: int | None, noun: str, plural: str) -> None:
    count = counted(len(positions), noun, plural)
    st.caption(f"{positions.index(focus) + 1} of {count}" if focus in positions else count, width="content")
    if not positions:
        return
    at = -1 if focus is None else focus
    earlier = next((position for position in reversed(positions) if position < at), positions[-1])
    later = next((position for position in positions if position > at), positions[0])
    st.button("Previous", icon=":material/keyboard_arrow_up:", on_click=set_params, kwargs={"turn": earlier})
    st.button(
        f"Next {noun}", icon=":material/keyboard_arrow_down:", on_click=set_params, kwargs={"turn": later}
    )


def _show_pager(turn_count: int, page: int) -> None:
    first = page * PAGE_TURNS
    show_page_links(
        f"Turns {first:,}–{min(first + PAGE_TURNS, turn_count) - 1:,} of {turn_count:,}",
        page + 1,
        ceil(turn_count / PAGE_TURNS),
        lambda chosen: here_url(turn=(chosen - 1) * PAGE_TURNS),
    )
