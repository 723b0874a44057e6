"""Runs: start one, follow it, and see what each read, spent and asked."""

from collections.abc import Sequence

import streamlit as st

from engine.models.hosted.pricing import dollars
from engine.runs.run import run_history
from engine.runs.summary import spending, summarise
from engine.screening.staleness import due_count
from pages.widgets.badges import Colour, badge, severity_badge
from pages.widgets.empty import empty_state, needs_traces
from pages.widgets.filters import filter_bar
from pages.widgets.jobs import is_running, show_job
from pages.widgets.links import issue_url, page_url, show_link
from pages.widgets.numbers import MISSING, compact, counted, duration, moment
from pages.widgets.run_button import RUN_JOB, run_button
from pages.widgets.session import current_db
from pages.widgets.table import Column, Row, page_offset, show_pager, show_table
from pages.widgets.text import literal, muted, page_header, show_line, show_text
from pages.widgets.url import int_param
from store import issues, model_calls, runs, settings, trajectories
from store.database import Database
from store.model_calls import ModelCall
from store.records.filters import Filters
from store.records.run import RunRecord, RunStatus

RUNS_PER_PAGE = 25
CALLS_PER_PAGE = 15
SHOWN_CHARS = 200_000
STATUS_COLOURS: dict[RunStatus, Colour] = {
    "running": "blue",
    "done": "green",
    "stopped": "orange",
    "failed": "red",
}
COLUMNS = (
    Column("Run"),
    Column("Status"),
    Column("Outcome", "main"),
    Column("Judge"),
    Column("Took", "number"),
    Column("Started (UTC)", "number"),
)


def show() -> None:
    db = current_db()
    if run_id := int_param("id"):
        _show_run(db, runs.get(db, run_id))
        return
    buttons = page_header(
        "Runs", "A run screens conversations, groups what it finds, and updates the issues."
    )
    if needs_traces(db):
        return
    filters = filter_bar(db)
    with buttons:
        run_button(db, filters=filters)
    _show_scope(db, filters)
    job = show_job(db, RUN_JOB)
    if job and job.result and job.result.id is None:
        st.info(summarise(job.result))
    if total := runs.count(db):
        _show_history(run_history(db, RUNS_PER_PAGE, page_offset(total, RUNS_PER_PAGE)))
        show_pager(total, RUNS_PER_PAGE)
    elif not is_running(db, RUN_JOB):
        empty_state(
            "No runs yet", "Press “Run analysis” to find this agent's recurring failures.", icon="play_circle"
        )


def _show_scope(db: Database, filters: Filters) -> None:
    if filters == Filters():
        scope = f"what is out of date, new or changed: {counted(due_count(db), 'conversation')}"
    else:
        scope = f"the {counted(trajectories.count(db, filters), 'conversation')} that the filters choose"
    st.caption(
        f"The next run reads {scope}. Its judge is {settings.load(db).judge}; change that in Settings."
    )


def _show_history(records: Sequence[RunRecord]) -> None:
    rows = [
        Row(
            [f"#{r.id}", _status(r), r.error or summarise(r), r.judge, _took(r), muted(moment(r.started_at))],
            page_url("runs", id=r.id),
        )
        for r in records
    ]
    show_table(COLUMNS, rows, key="runs")


def _show_run(db: Database, record: RunRecord) -> None:
    show_link("All runs", page_url("runs"), icon="arrow_back")
    page_header(f"Run #{record.id}", summarise(record))
    chosen = badge("Filtered") if record.filters else ""
    show_line(
        _status(record),
        badge(record.judge),
        chosen,
        muted(f"{moment(record.started_at)} UTC · {_took(record)}"),
    )
    if record.error:
        st.error(literal(record.error))
    figures = {
        "Read": record.read,
        "Skipped": record.skipped,
        "Findings": record.findings,
        "Suppressed": record.suppressed,
    }
    if record.judge != "local":
        figures |= {"Judged": record.judged, "Not judged": record.not_judged}
    with st.container(horizontal=True):
        for label, number in figures.items():
            st.metric(label, f"{number:,}", border=True)
        st.metric("Spent", spending(record) if record.spent_tokens else "Nothing", border=True)
    if record.notes:
        show_text("\n".join(record.notes), quiet=True)
    _show_changes(db, record)
    _show_calls(db, record.id or 0)


def _show_changes(db: Database, record: RunRecord) -> None:
    board = issues.by_id(db)
    changes = {"New": record.created, "Reopened": record.reopened, "More evidence": record.grew}
    rows = [
        Row([badge(change), f"#{key} {board[key].name}", severity_badge(board[key].severity)], issue_url(key))
        for change, keys in changes.items()
        for key in keys
        if key in board
    ]
    if rows:
        show_table([Column("Change"), Column("Issue", "main"), Column("Severity")], rows, key="run-changes")


def _show_calls(db: Database, run_id: int) -> None:
    st.subheader("Model calls", anchor=False)
    if not (total := sum(row["calls"] for row in model_calls.totals(db, run_id))):
        st.caption("This run called no hosted model, so nothing left this machine.")
        return
    offset = page_offset(total, CALLS_PER_PAGE)
    for number, call in enumerate(model_calls.of_run(db, run_id, CALLS_PER_PAGE, offset), offset + 1):
        _show_call(number, call)
    show_pager(total, CALLS_PER_PAGE)


def _show_call(number: int, call: ModelCall) -> None:
    tokens = f"{compact(call.input_tokens)} in, {compact(call.output_tokens)} out"
    parts = [
        f"{number}. {call.purpose.capitalize()}",
        call.model,
        tokens,
        call.cost_usd and dollars(call.cost_usd),
    ]
    title = literal(" · ".join(part for part in [*parts, call.failure] if part))
    icon = ":material/error:" if call.failure else None
    details = st.expander(title, icon=icon, key=f"call-{number}", on_change="rerun")
    if details.open:
        texts = {"Prompt": call.prompt, "Reply": call.reply, "Instructions": call.instructions}
        for tab, text in zip(details.tabs(list(texts)), texts.values(), strict=True):
            tab.code(text[:SHOWN_CHARS] or "(empty)", language=None, wrap_lines=True, height=360)


def _status(record: RunRecord) -> object:
    return badge(record.status.capitalize(), STATUS_COLOURS[record.status])


def _took(record: RunRecord) -> str:
    return (
        duration((record.finished_at - record.started_at).total_seconds() * 1000)
        if record.finished_at
        else MISSING
    )
