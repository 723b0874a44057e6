"""Home: the next step, what the last run changed, and the project's figures over time."""

import streamlit as st
from markupsafe import Markup

from engine.runs.status import Change, Status, project_status
from pages.home.figures import show_figures
from pages.home.first_steps import SAMPLE_JOB, show_first_steps
from pages.widgets.badges import SEVERITY_COLOURS, Colour, badge, severity_badge, sparkline
from pages.widgets.jobs import is_running, show_job
from pages.widgets.links import issue_url, link, page_url, show_link
from pages.widgets.numbers import ago, counted, percent
from pages.widgets.run_button import RUN_JOB, run_button
from pages.widgets.session import current_db
from pages.widgets.table import Column, Row, show_table
from pages.widgets.text import muted, page_header, show_line
from store.database import Database

MOST_ISSUES = 5
CHANGE_LOOKS: dict[Change, tuple[Colour, str]] = {
    "back": ("red", "replay"),
    "new": ("blue", ""),
    "rising": ("orange", "trending_up"),
}
COLUMNS = (
    Column("Issue", "main"),
    Column("Change"),
    Column("Severity"),
    Column("Trend"),
    Column("Conversations", "number"),
    Column("Share", "number"),
)


def show() -> None:
    db = current_db()
    status = project_status(db)
    last_run = f" · last run {ago(status.last_run.started_at)}" if status.last_run else ""
    page_header("Home", f"{db.name} · {counted(status.conversations, 'conversation')}{last_run}")
    show_job(db, SAMPLE_JOB)
    show_job(db, RUN_JOB)
    if not (is_running(db, SAMPLE_JOB) or is_running(db, RUN_JOB)):
        if status.next_step in ("import", "first run"):
            show_first_steps(db, status)
        else:
            _show_next_step(db, status)
            _show_changes(status)
    if status.conversations:
        show_figures(db)


def _show_next_step(db: Database, status: Status) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="next-step"):
        if status.next_step == "run":
            _say(
                f"{counted(status.unread, 'conversation')} to analyse",
                "A run reads only what is new or changed, or was read by an older detector.",
            )
            run_button(db)
        elif status.next_step == "triage":
            _say(
                f"{counted(len(status.untriaged), 'issue')} to triage",
                "Close, tag or merge them. Each action teaches the next run.",
            )
            show_link("Triage issues", page_url("issues"), icon="inbox", look="primary")
        else:
            _say("Nothing is waiting for you", "Ask about a behaviour that the detectors do not look for.")
            show_link("Ask a question", page_url("search"), icon="search", look="primary")


def _say(title: str, advice: str) -> None:
    st.html(Markup("<b>{}</b><br>{}").format(title, muted(advice)))


def _show_changes(status: Status) -> None:
    # The few that are back or rising come before the new ones, of which a first run has many.
    ranked = sorted(
        status.active, key=lambda row: (not (row.returned or row.rising), not status.changes(row))
    )
    counts = [
        f"{count} {change}"
        for change in CHANGE_LOOKS
        if (count := sum(change in status.changes(row) for row in ranked))
    ]
    show_line(
        Markup("<b>Issues</b>"),
        muted(f"{', '.join(counts) or 'None new, rising or back'} since the last run"),
        link(f"See all {len(status.active)}", page_url("issues")) if status.active else "",
    )
    rows = [
        Row(
            [
                row.issue.name,
                Markup(" ").join(
                    badge(change.capitalize(), *CHANGE_LOOKS[change]) for change in status.changes(row)
                ),
                severity_badge(row.issue.severity),
                sparkline(row.trend, SEVERITY_COLOURS[row.issue.severity]),
                f"{row.count:,}",
                percent(row.share),
            ],
            issue_url(row.issue.id),
        )
        for row in ranked[:MOST_ISSUES]
    ]
    if rows:
        show_table(COLUMNS, rows, key="changes")
