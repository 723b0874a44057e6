"""The button that starts a run. With a hosted judge, it shows the estimate and asks first."""

from collections.abc import Callable

import streamlit as st

from engine.runtime.jobs import Progress, start_job
from pages.widgets.dialog import dialog
from pages.widgets.jobs import is_running
from pages.widgets.text import literal
from store import settings, trajectories
from store.database import Database
from store.records.filters import Filters
from store.vocabulary import JudgeName

RUN_JOB = "run"


def run_button(
    db: Database,
    *,
    key: str = "run",
    label: str = "Run analysis",
    primary: bool = True,
    judge: JudgeName | None = None,
    filters: Filters | None = None,
    on_click: Callable[[], None] | None = None,
) -> None:
    """Draw the run's progress where it fits with `show_job(db, RUN_JOB)`; its result is the RunRecord."""
    judge = judge or settings.load(db).judge
    if not st.button(
        label,
        key=key,
        on_click=on_click,
        icon=":material/play_arrow:",
        type="primary" if primary else "secondary",
        disabled=is_running(db, RUN_JOB) or not trajectories.count(db),
    ):
        return
    if judge == "local":
        _start(db, judge, filters)
    else:
        _confirm(db, judge, filters)


@dialog("Run with a hosted judge")
def _confirm(db: Database, judge: JudgeName, filters: Filters | None) -> None:
    from engine.runs.hosted_stages import estimate_run

    st.markdown(literal(estimate_run(db, judge, filters)))
    st.caption("Trace text is sent to the judge's API. The run stops at the spend cap in Settings.")
    if st.button("Start the run", type="primary"):
        _start(db, judge, filters)


def _start(db: Database, judge: JudgeName, filters: Filters | None) -> None:
    def work(progress: Progress) -> object:
        from engine.runs.run import run

        return run(db, progress, judge, filters)

    start_job(db, RUN_JOB, work)
    st.rerun()
