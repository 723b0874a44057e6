"""The results: a list to tick, and beside it the open one with its turns highlighted."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from engine.models.hosted.exchange import digest_of
from engine.models.hosted.pricing import dollars
from engine.search.ranking import Hit, matches, ranked, selection
from engine.search.results import Results
from engine.text.display import shorten
from pages.search.reading_pane import score_badge, show_hit
from pages.search.shared_traits import show_shared_traits
from pages.widgets.empty import empty_state
from pages.widgets.links import here_url
from pages.widgets.numbers import counted
from pages.widgets.selection import selection_actions
from pages.widgets.table import Column, Row, page_offset, show_pager, show_table
from pages.widgets.text import literal, muted
from pages.widgets.url import bound, choice_param, int_param
from store import search_facts, trajectories
from store.database import Database
from store.records.filters import Filters

PAGE_SIZE = 25
QUOTE_CHARS = 160
VIEWS = {"match": "Matches", "unsure": "Unsure", "not_judged": "Not judged", "no": "The rest"}
COLUMNS = (Column("Score"), Column("What shows it", "main"), Column("Conversation"))
NOTHING = {
    "match": (
        "No conversation matches",
        "Look under Unsure, or describe one thing that happens, in other words.",
    ),
    "unsure": ("Nothing is unsure", "The judge decided on every conversation that it read."),
    "not_judged": ("Nothing failed", "The judge answered on every conversation that it was asked about."),
    "no": ("Nothing else was read", "Every conversation that was read is in one of the other lists."),
}


def show_results(db: Database, results: Results, *, settled: bool, spent_usd: float = 0.0) -> None:
    hits = ranked(db, results)
    view = choice_param("show", list(VIEWS))
    listed = [hit for hit in hits if hit.outcome == view]
    with st.container(gap="xsmall"):
        cost = f" · {dollars(spent_usd)}" if spent_usd else ""
        st.markdown(
            f"**{counted(len(matches(hits)), 'match', 'matches')}** · {literal(f'{results.counts}{cost}')}"
        )
        if settled and view == "match":
            listed = show_shared_traits(db, results.search.question, hits, listed)
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        _choose_view(view)
        actions = st.container(horizontal=True, vertical_alignment="center", width="content")
    if not listed:
        if settled:
            empty_state(*NOTHING[view], icon="search_off")
        return
    offset = page_offset(len(listed), PAGE_SIZE)
    page, wanted = listed[offset : offset + PAGE_SIZE], int_param("open")
    opened = next((hit for hit in listed if hit.trajectory == wanted), page[0])
    left, right = st.columns([6, 5])
    with left:
        key = f"results-{digest_of(results.search.question)}"
        ticked = show_table(COLUMNS, _rows(db, page, opened), key=key, selectable=True)
        show_pager(len(listed), PAGE_SIZE)
    with right:
        following = listed[listed.index(opened) + 1 :][:1]
        show_hit(db, results.search.question, opened, following[0].trajectory if following else None)
    with actions:
        take_all = 0 < len(ticked) < len(listed) and st.checkbox(f"All {len(listed):,}")
        chosen = listed if take_all else [hit for hit in page if hit.trajectory in ticked]
        selection_actions(db, selection(chosen), "search", key="search", question=results.search.question)


def _choose_view(view: str) -> None:
    st.segmented_control(
        "Show",
        list(VIEWS),
        format_func=VIEWS.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bound("show", view, lambda chosen: {"show": chosen, "group": None, "open": None}),
    )


def _rows(db: Database, page: Sequence[Hit], opened: Hit) -> list[Row]:
    summaries = {s.key: s for s in trajectories.summaries(db, Filters(keys=[hit.trajectory for hit in page]))}
    quotes = {
        turn.trajectory: " → ".join(filter(None, [", ".join(turn.tools), turn.text]))
        for turn in search_facts.shown_turns(db, {hit.trajectory: hit.turns[:1] for hit in page}, QUOTE_CHARS)
    }
    return [
        Row(
            [
                score_badge(hit),
                shorten(quotes.get(hit.trajectory) or summary.request, QUOTE_CHARS)
                or muted("No user message"),
                Markup('<span class="ts-id">{}</span>').format(shorten(summary.id, 14)),
            ],
            here_url(open=hit.trajectory),
            hit.trajectory,
            current=hit is opened,
        )
        for hit in page
        if (summary := summaries.get(hit.trajectory))
    ]
