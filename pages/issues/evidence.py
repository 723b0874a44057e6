"""An issue's evidence, with the failing turns quoted in place."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from engine.issues.healthy_counterpart import healthy_counterpart
from pages.issues import controls
from pages.widgets.badges import badge, rating_badge
from pages.widgets.conversation import excerpts
from pages.widgets.empty import empty_state
from pages.widgets.links import here_url, link, traces_url, trajectory_url
from pages.widgets.numbers import counted, moment
from pages.widgets.session import current_project
from pages.widgets.table import page_offset, show_pager
from pages.widgets.text import muted
from pages.widgets.url import int_param
from store import evidence, trajectories
from store.database import Database
from store.records.filters import Filters
from store.records.issue import BoardRow, Evidence
from store.records.trajectory import TrajectorySummary

PAGE_EVIDENCE = 10
SOURCES = {"evaluator": "Evaluator", "person": "Added by hand"}


def show_evidence(db: Database, row: BoardRow) -> None:
    issue_id = row.issue.id
    entries = evidence.of_issue(
        db, issue_id, limit=PAGE_EVIDENCE, offset=page_offset(row.count, PAGE_EVIDENCE)
    )
    if entries:
        controls.show_toolbar(
            controls.button("Split off selected", "ask-split", icon="call_split", scope="evidence"),
            controls.button("Remove selected", "remove", icon="remove_circle", scope="evidence"),
            controls.SPACER,
            controls.key_link("Open in Traces", traces_url(Filters(issue=issue_id)), icon="forum", key=""),
        )
        with st.container(key="evidence"):
            st.html(_cards(db, entries))
        show_pager(row.count, PAGE_EVIDENCE)
    else:
        _show_none()
    if removed := evidence.trajectories_of(db, issue_id, removed=True):
        shown = removed[page_offset(len(removed), PAGE_EVIDENCE, "removed") :][:PAGE_EVIDENCE]
        with st.expander(f"Removed: {counted(len(removed), 'counter-example')}"):
            st.html(_cards(db, evidence.of_issue(db, issue_id, removed=True, trajectories=shown)))
            show_pager(len(removed), PAGE_EVIDENCE, "removed")


def show_comparison(db: Database, row: BoardRow) -> None:
    """One failing conversation beside the most similar one in which nothing went wrong."""
    chosen = int_param("compare")
    entries = (chosen and evidence.of_issue(db, row.issue.id, trajectories=[chosen])) or evidence.of_issue(
        db, row.issue.id, limit=1
    )
    if not entries:
        _show_none()
        return
    failing, (left, right) = entries[0], st.columns(2)
    left.html(_whole_card(db, failing.trajectory, failing.turns, badge("Failing", "red"), failing.reason))
    tool = next((cause.tool for cause in row.issue.causes if cause.tool), None)
    if healthy := healthy_counterpart(db, failing, tool):
        with right.container(key="healthy"):
            st.html(
                _whole_card(
                    db, healthy.trajectory, healthy.turns, badge("Healthy", "green"), healthy.likeness
                )
            )
    else:
        with right:
            empty_state(
                "Nothing to compare",
                "No similar conversation is free of findings and errors.",
                icon="compare",
            )


def _show_none() -> None:
    empty_state("No evidence", "Add conversations from Traces or Search, with “Add to issue”.", icon="flag")


def _summaries(db: Database, keys: Sequence[int]) -> dict[int, TrajectorySummary]:
    return {summary.key: summary for summary in trajectories.summaries(db, Filters(keys=list(keys)))}


def _cards(db: Database, entries: Sequence[Evidence]) -> Markup:
    with db.snapshot():
        summaries = _summaries(db, [entry.trajectory for entry in entries])
        quoted = excerpts(
            db, {entry.trajectory: entry.turns for entry in entries if entry.trajectory in summaries}
        )
    return Markup().join(
        _card(_heading(entry, summaries[entry.trajectory]), entry.reason, quoted[entry.trajectory])
        for entry in entries
        if entry.trajectory in summaries
    )


def _heading(entry: Evidence, summary: TrajectorySummary) -> list[str]:
    key = entry.trajectory
    facts = [
        link(summary.request or summary.id, trajectory_url(key, entry.turns)),
        rating_badge(summary.rating),
        badge(SOURCES[entry.source]) if entry.source in SOURCES else "",
        controls.SPACER,
        muted(moment(entry.happened_at) if entry.happened_at else "No time"),
    ]
    if entry.removed:
        return [*facts, controls.button("Put back", "restore", ids=[key], plain=True)]
    compare = here_url(tab="compare", compare=key, project=current_project())
    return [
        Markup('<input type="checkbox" value="{}" aria-label="Select {}">').format(key, summary.id),
        *facts,
        Markup("<span>{}</span>").format(link("Compare", compare)),
        controls.button(
            "Remove", "remove", ids=[key], plain=True, hint="This conversation does not show the issue."
        ),
    ]


def _whole_card(db: Database, key: int, turns: Sequence[int], verdict: Markup, note: str) -> Markup:
    summary = _summaries(db, [key])[key]
    heading = [verdict, link(summary.request or summary.id, trajectory_url(key, turns))]
    return _card(heading, note, excerpts(db, {key: turns}, before=2, after=2)[key])


def _card(heading: Sequence[str], note: str, quoted: Markup) -> Markup:
    return Markup('<article class="ts-card"><header>{}</header><section>{}{}</section></article>').format(
        Markup().join(heading), Markup('<div class="ts-text">{}</div>').format(note) if note else "", quoted
    )
