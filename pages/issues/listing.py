"""The Issue Board."""

from collections import Counter
from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from engine.issues.duplicates import likely_duplicates
from engine.text.display import label
from pages.issues import controls, dialogs, view
from pages.issues.activity import entry, show_activity
from pages.widgets.badges import SEVERITY_COLOURS, severity_badge, sparkline, tag_badges
from pages.widgets.empty import empty_state, needs_traces
from pages.widgets.jobs import show_job
from pages.widgets.links import here_url, issue_url, link, page_url, show_link
from pages.widgets.numbers import MISSING, ago, counted, moment, percent
from pages.widgets.run_button import RUN_JOB, run_button
from pages.widgets.session import current_project
from pages.widgets.table import Column, Row, page_offset, show_pager, show_table
from pages.widgets.text import muted, page_header
from store.database import Database
from store.records.issue import BoardRow, Issue
from store.vocabulary import STATUSES

PAGE_ISSUES = 100
SHOWN_DUPLICATES = 8
SPARKLINE_BARS = 30

COLUMNS = [
    Column("Severity"),
    Column("Issue", "main"),
    Column("Trend"),
    Column("Count", "number"),
    Column("Share", "number"),
    Column("First seen", "number"),
    Column("Last seen", "number"),
]
KEYS = Markup(
    '<div class="ts-keys"><span><kbd>J</kbd> <kbd>K</kbd> next, previous</span><span><kbd>Enter</kbd> open</span>'
    "<span><kbd>X</kbd> select</span><span>Actions apply to the selected issues, or else the marked one.</span></div>"
)


def show_board(db: Database, rows: Sequence[BoardRow]) -> None:
    shown = view.in_view(rows)
    page = shown[page_offset(len(shown), PAGE_ISSUES) :][:PAGE_ISSUES]
    asked = controls.listen(
        db, listed=[row.issue.id for row in page], closing_hides="closed" not in view.shown_statuses()
    )
    by_status = Counter(row.issue.status for row in rows)
    with page_header("Issues", " · ".join(f"{by_status[s]:,} {s}" for s in STATUSES if by_status[s])):
        run_button(db, primary=not rows)
    with st.container():  # one place whatever it holds, so that what follows keeps its state
        show_job(db, RUN_JOB)
    if not rows:
        if not needs_traces(db):
            empty_state(
                "No issues yet", "A run reads the conversations and lists the failures that recur here."
            )
        return
    view.show_filters(rows)
    with st.container(key="board-toolbar"):
        _show_toolbar(rows)
    with st.container(key="board"):
        if page:
            ticked = show_table(COLUMNS, [_row(row) for row in page], key="board", selectable=True)
            show_pager(len(shown), PAGE_ISSUES)
            st.html(muted(f"{counted(len(ticked), 'issue')} selected") if ticked else KEYS)
        else:
            _show_nothing_here(rows)
    _show_duplicates(db, rows)
    with st.expander("Activity", icon=":material/history:"):
        show_activity(db)
    dialogs.answer(db, asked, rows)


def _show_toolbar(rows: Sequence[BoardRow]) -> None:
    controls.show_toolbar(
        *controls.closing_buttons(),
        *controls.editing_controls(view.known_tags(rows)),
        controls.SPACER,
        controls.undo_button(),
    )


def _row(row: BoardRow) -> Row:
    issue = row.issue
    facts = [
        f"#{issue.id}",
        label(issue.category),
        view.standing_badge(issue) if issue.status != "open" else "",
        view.news_badges(row),
        tag_badges(issue.tags),
    ]
    name = Markup(
        '<span class="ts-issue-name" title="{0}">{0}</span><span class="ts-issue-facts">{1}</span>'
    ).format(issue.name, Markup().join(Markup("<span>{}</span>").format(fact) for fact in facts if fact))
    colour = "gray" if issue.status == "closed" else SEVERITY_COLOURS[issue.severity]
    seen = [
        Markup('<span class="ts-muted" title="{}">{}</span>').format(moment(time), ago(time))
        for time in (row.first_seen, row.last_seen)
    ]
    trend = sparkline(row.trend[-SPARKLINE_BARS:], colour) if row.trend else muted(MISSING)
    cells = [severity_badge(issue.severity), name, trend, f"{row.count:,}", percent(row.share), *seen]
    return Row(cells, here_url(id=issue.id, page=None, project=current_project()), issue.id)


def _show_nothing_here(rows: Sequence[BoardRow]) -> None:
    if any(row.issue.status in view.STATUS_VIEWS["active"] for row in rows):
        state = empty_state(
            "No issues match", "Change the status or the filters to see more.", icon="filter_alt"
        )
    else:
        state = empty_state(
            "All triaged", "No issue needs attention. New ones arrive with the next run.", icon="task_alt"
        )
    with state:
        show_link("Show all issues", page_url("issues", status="all"), look="button")


def _show_duplicates(db: Database, rows: Sequence[BoardRow]) -> None:
    def named(issue: Issue) -> Markup:
        return link(f"#{issue.id} {issue.name}", issue_url(issue.id))

    with st.container():
        if not (pairs := likely_duplicates(db, rows)):
            return
        with st.expander(counted(len(pairs), "likely duplicate"), icon=":material/merge:", expanded=True):
            st.html(
                Markup().join(
                    entry(
                        Markup("{} and {}<br>{}").format(
                            named(pair.issue), named(pair.into), muted(pair.reason)
                        ),
                        controls.button(
                            f"Merge into #{pair.into.id}", "merge", pair.into.id, ids=[pair.issue.id]
                        ),
                    )
                    for pair in pairs[:SHOWN_DUPLICATES]
                )
            )
