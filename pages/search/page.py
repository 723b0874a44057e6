"""Search: describe a behaviour, get the conversations where it happened."""

import streamlit as st

from engine.runtime.jobs import Progress, find_job
from engine.search.background import abandon, job_name, start_search, warm_up
from engine.search.results import Results
from engine.search.search import preview
from pages.search.question import ask
from pages.search.read_more import offer_hosted, offer_more
from pages.search.results import show_results
from pages.search.saved import search_actions, show_saved
from pages.widgets.empty import empty_state, needs_traces
from pages.widgets.jobs import is_running, show_job
from pages.widgets.session import current_db
from pages.widgets.text import page_header
from store.database import Database
from store.records.search import Search


def show() -> None:
    db = current_db()
    header = page_header("Search")
    if needs_traces(db):
        return
    judge, search = ask(db)
    if search is None:
        if judge == "local":
            warm_up(db)
        show_saved(db)
    elif results := _show_search(db, search):
        with header:
            search_actions(db, results)


def _show_search(db: Database, search: Search) -> Results | None:
    """A local search starts by itself. A hosted one waits for a click, beside its estimate."""
    if search.judge == "local" and not find_job(db, job_name(db, search)):
        abandon(db, st.session_state.get("local-search", ""))  # or it would slow this one down
        start_search(db, search)
        st.session_state["local-search"] = job_name(db, search)
    status = st.container()
    with status:
        job = show_job(db, job_name(db, search), while_running=lambda progress: _show_so_far(db, progress))
    if is_running(db, job_name(db, search)):
        return None
    results: Results | None = job.progress.partial if job else None
    with status:
        if search.judge != "local":
            results, estimate = preview(db, search)
            offer_hosted(db, results, estimate)
        elif results:
            offer_more(db, results, finished=bool(job and not job.error))
    if results and not results.candidates:
        empty_state(
            "No conversations pass the filters", "Remove a filter to search more.", icon="filter_list_off"
        )
    if not results or not results.verdicts:
        return None
    show_results(db, results, settled=True, spent_usd=job.progress.spent_usd if job else 0.0)
    return results


def _show_so_far(db: Database, progress: Progress) -> None:
    if progress.partial and progress.partial.verdicts:
        show_results(db, progress.partial, settled=False)
