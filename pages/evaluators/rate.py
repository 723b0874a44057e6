"""An enabled evaluator's rate over time, before and after the fix."""

from typing import Any

import streamlit as st

from engine.evaluators import evaluators, rates
from pages.widgets.charts import ACCENT, GRAY, show_chart
from pages.widgets.controls import HOSTED_NOTICE, confirmed, figure, row
from pages.widgets.jobs import is_running, launch
from pages.widgets.numbers import counted, moment, percent
from pages.widgets.text import show_text
from store import evaluator_results
from store.database import Database
from store.records.evaluator import Evaluator, Period


def show_rate(db: Database, evaluator: Evaluator, job: str) -> None:
    found = rates.rate(db, evaluator)
    with row():
        st.markdown("##### Rate over time")
        st.space("stretch")
        with st.container(horizontal=True, width="content"):
            _score_button(db, evaluator, job)
            _fix_time(db, evaluator, found)
    if not found.periods:
        hits, scored, _ = evaluator_results.monitor_totals(db).get(evaluator.issue, (0, 0, 0))
        undated = (
            f"{counted(hits, 'hit')} in {counted(scored, 'conversation')}, none of which has a time to chart."
        )
        show_text(undated if scored else "Nothing is scored yet. The next import will be.", quiet=True)
        return
    show_chart(
        _chart(found), key=f"rate-{evaluator.issue}", alt="The share of conversations that it hit", height=200
    )
    if found.fixed_at:
        for column, label, side in zip(
            st.columns(2), ("Before", "After"), (found.before, found.after), strict=True
        ):
            with column:
                _side(f"{label} the fix of {moment(found.fixed_at)}", side)


def _side(label: str, side: Period | None) -> None:
    if side:
        figure(
            label,
            percent(side.hits / side.scored),
            f"{side.hits:,} of {counted(side.scored, 'conversation')}",
        )
    else:
        figure(label, "–", "No conversation from then is scored.")


def _score_button(db: Database, evaluator: Evaluator, job: str) -> None:
    if is_running(db, job) or not (keys := evaluator_results.unscored(db, evaluator.issue)):
        return
    label = f"Score {len(keys):,} more"
    if (
        confirmed(
            label, f"{evaluators.cost_of(db, keys)} {HOSTED_NOTICE}", "Start", icon="history", key="score"
        )
        if evaluators.is_hosted(db, evaluator)
        else st.button(label, icon=":material/history:")
    ):
        launch(db, job, lambda progress: evaluators.score_earlier(db, evaluator.issue, progress))


def _fix_time(db: Database, evaluator: Evaluator, found: rates.Rate) -> None:
    with (
        st.popover("Fix date", icon=":material/event:"),
        st.form(f"fixed-{evaluator.issue}", border=False, width=320),
    ):
        chosen = st.datetime_input("When the fix went live (UTC)", found.fixed_at or "now")
        with row():
            save, clear = st.form_submit_button("Save", type="primary"), st.form_submit_button("Clear")
    if save or clear:
        evaluators.set_fix_time(db, evaluator.issue, chosen if save else None)
        st.rerun()


def _chart(found: rates.Rate) -> dict[str, Any]:
    fixed_at, shares = found.fixed_at, [period.hits / period.scored for period in found.periods]
    line = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": [period.start for period in found.periods],
        "y": shares,
        "customdata": [[period.hits, period.scored] for period in found.periods],
        "line": {"color": ACCENT},
        "cliponaxis": False,
        "hovertemplate": f"%{{y:.1%}} that {found.unit}: %{{customdata[0]}} of %{{customdata[1]}}<extra></extra>",
    }
    layout: dict[str, Any] = {"yaxis": {"tickformat": "~%", "range": [0, max(*shares, 0.01) * 1.15]}}
    if fixed_at:
        place = {"x0": fixed_at, "x1": fixed_at, "y0": 0, "y1": 1, "yref": "paper"}
        label = {"text": " Fix", "textposition": "end", "textangle": 0, "xanchor": "left", "yanchor": "top"}
        layout["shapes"] = [{"type": "line", **place, "line": {"color": GRAY, "dash": "dot"}, "label": label}]
    return {"data": [line], "layout": layout}
