"""Saved searches: the list, and what can be done with the open one."""

from urllib.parse import urlsplit

import streamlit as st

from engine.search.results import Results
from pages.search.question import JUDGE_LABELS
from pages.widgets.badges import badge
from pages.widgets.empty import empty_state
from pages.widgets.links import go, issue_url, page_url, show_link, traces_url
from pages.widgets.numbers import ago, counted
from pages.widgets.table import Column, Row, clear_selection, page_offset, show_pager, show_table
from pages.widgets.text import muted
from store import searches
from store.database import Database
from store.records.search import SavedSearch

PAGE_SIZE = 25
COLUMNS = (
    Column("Saved searches", "main"),
    Column("Filters"),
    Column("Judge"),
    Column("Matches", "number"),
    Column("Asked", "number"),
)


def show_saved(db: Database) -> None:
    saved = searches.list_searches(db)
    if not saved:
        empty_state(
            "Describe what happened",
            "Say who did what, as you would to a colleague: “the user had to repeat themselves”, "
            "“a tool timed out and the agent gave up”. Every search is saved here.",
            icon="manage_search",
        )
        return
    offset = page_offset(len(saved), PAGE_SIZE)
    rows = [_row(search) for search in saved[offset : offset + PAGE_SIZE]]
    ticked = show_table(COLUMNS, rows, key="saved-searches", selectable=True)
    show_pager(len(saved), PAGE_SIZE)
    if ticked and st.button(f"Delete {counted(len(ticked), 'search', 'searches')}", icon=":material/delete:"):
        for search_id in ticked:
            searches.delete(db, search_id)
        clear_selection("saved-searches")
        st.rerun()


def search_actions(db: Database, results: Results) -> None:
    show_link("Saved searches", page_url("search"), icon="history")
    if saved := searches.find(db, results.search):
        label = "Rename" if saved.name else "Name it"
        with st.popover(label, icon=":material/bookmark:"), st.form(f"name-search-{saved.id}", border=False):
            name = st.text_input("Name of this search", saved.name, max_chars=120)
            if st.form_submit_button("Save"):
                searches.rename(db, saved.id, name)
                st.rerun()
    tip = "Make an issue of the matches, with an evaluator that asks this of new conversations."
    if st.button("Make evaluator", icon=":material/rule:", help=tip):
        from engine.evaluators.from_search import make_evaluator

        go(issue_url(make_evaluator(db, results).id))


def _row(search: SavedSearch) -> Row:
    address = traces_url(search.filters, q=search.question, judge=search.judge, quick=search.quick or None)
    return Row(
        [
            badge(search.name, "violet", "bookmark") + " " + search.question
            if search.name
            else search.question,
            muted(
                ", ".join(name.replace("_", " ") for name in search.filters.model_dump(exclude_defaults=True))
            ),
            JUDGE_LABELS[search.judge],
            f"{search.matches:,} of {search.candidates:,}",
            muted(ago(search.asked_at)),
        ],
        f"/search?{urlsplit(address).query}",  # filters have the same names on every page
        search.id,
    )
