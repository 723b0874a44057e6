"""Long work on a page. Start it with `engine.runtime.jobs.start_job`; it goes on when the page is left or reloaded.

    if st.button("Cluster"):
        start_job(db, "clusters", lambda progress: cluster(db, progress))
    job = show_job(db, "clusters")
    if job and not job.error:
        ...  # job.result

The sidebar lists running jobs by name, so name them with plain words.
"""

import time
from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from engine.runtime.jobs import Job, Progress, find_job, forget_job, start_job
from pages.widgets.badges import badge
from pages.widgets.numbers import compact
from pages.widgets.text import literal, show_line, show_text
from store.database import Database

POLL_SECONDS = 0.5
PARTIAL_POLL_SECONDS = 1.0  # drawing results takes processor time from the work


def begin_drawing() -> None:
    """A job that ends from now on counts as running until the page is drawn again, which then follows at once.

    Otherwise a page could show it both running and ended, or ended beside figures that were read before.
    """
    st.session_state["drawing-began"] = time.monotonic()
    st.session_state["redraw-held"] = False


def hold_redraw() -> None:
    """Until the person does something that draws the page again, a job's end does not."""
    st.session_state["redraw-held"] = True


def redraw_for_ended_job() -> None:
    if not st.session_state["redraw-held"]:
        st.rerun()


def is_running(db: Database, name: str) -> bool:
    job = find_job(db, name)
    return job is not None and job.ran_after(st.session_state["drawing-began"])


def show_job(
    db: Database, name: str, *, while_running: Callable[[Progress], None] | None = None
) -> Job[Any] | None:
    """Draw the latest job of that name, and return it once it has ended.

    While it runs: its stages, count, cost, notes and a Stop button, and whatever `while_running` draws (such
    as `progress.partial`), refreshed as it goes. The whole page is drawn again when it ends; from then
    on this shows its notes, or its error.
    """
    job = find_job(db, name)
    if job is None:
        return None
    if is_running(db, name):
        st.fragment(_show_running, run_every=PARTIAL_POLL_SECONDS if while_running else POLL_SECONDS)(
            job, name, while_running
        )
        return None
    if job.error:
        with st.container(horizontal=True, vertical_alignment="center"):
            (st.info if job.progress.stop.is_set() else st.error)(literal(job.error))
            st.button("Dismiss", key=f"dismiss-{name}", type="tertiary", on_click=forget_job, args=(db, name))
    _show_notes(job.progress)
    return job


def show_progress(progress: Progress) -> None:
    """A bar, with the stage, count and cost."""
    parts = [progress.stage]
    if progress.total:
        parts.append(f"{progress.done:,} of {progress.total:,}")
    if progress.spent_usd:
        parts.append(f"${progress.spent_usd:.2f}")
    elif progress.spent_tokens:
        parts.append(f"{compact(progress.spent_tokens)} tokens")
    st.progress(
        min(progress.done / progress.total, 1.0) if progress.total else 0.0, literal(" · ".join(parts))
    )


def _show_running(job: Job[Any], name: str, while_running: Callable[[Progress], None] | None) -> None:
    # Not in the middle of a page, which would lose a click on a button below: the sidebar does it at the end.
    if not job.running and _is_polling():
        redraw_for_ended_job()
    progress = job.progress
    with st.container(border=True, key=f"running-{name}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            show_progress(progress)
            stopping = progress.stop.is_set()
            st.button(
                "Stopping…" if stopping else "Stop",
                key=f"stop-{name}",
                on_click=job.cancel,
                disabled=stopping,
            )
        if progress.finished_stages:
            show_line(*(badge(stage, "green", "check") for stage in dict.fromkeys(progress.finished_stages)))
        _show_notes(progress)
    if while_running:
        while_running(progress)


def _is_polling() -> bool:
    context = get_script_run_ctx()
    return bool(context and context.fragment_ids_this_run)


def _show_notes(progress: Progress) -> None:
    if progress.notes:
        show_text("\n".join(progress.notes), quiet=True)


def launch(db: Database, name: str, work: Callable[[Progress], Any]) -> None:
    start_job(db, name, work)
    st.rerun()
