"""Beside a conversation: the issues that it shows, its figures, feedback and metadata."""

from collections.abc import Iterable
from itertools import islice

import streamlit as st
from markupsafe import Markup

from engine.text.display import shorten
from pages.widgets.badges import badge, severity_badge, status_badge
from pages.widgets.links import here_url, issue_url, link, traces_url
from pages.widgets.numbers import compact, duration, moment
from pages.widgets.text import muted, show_facts, show_line, show_text
from pages.widgets.turns import arguments_text
from store import issues, turn_pages
from store.database import Database
from store.records.filters import Filters
from store.records.trajectory import TrajectorySummary

MOST_ITEMS = 30


def show_details(db: Database, summary: TrajectorySummary) -> None:
    context = turn_pages.context(db, summary.key)
    if context.evidence:
        with _section("Evidence of"):
            for issue in issues.get_many(db, list(context.evidence)):
                turns = context.evidence[issue.id]
                show_line(link(shorten(issue.name, 120), issue_url(issue.id)))
                show_line(
                    severity_badge(issue.severity),
                    status_badge(issue.status),
                    link(muted("Show the turns"), here_url(mark=turns[:50], turn=None)) if turns else "",
                )
    with _section("Details"):
        show_facts(
            [
                ("Started (UTC)", moment(summary.started_at) if summary.started_at else "Not in the export"),
                ("Latency", summary.latency_ms and duration(summary.latency_ms)),
                ("Tokens in", summary.input_tokens and compact(summary.input_tokens)),
                ("Tokens out", summary.output_tokens and compact(summary.output_tokens)),
                ("Tool calls", f"{summary.call_count:,}"),
                ("Traces", context.traces or None),
                ("Tools", _filter_links("tools", summary.tools)),
                ("Models", _filter_links("models", summary.models)),
                ("Tags", _filter_links("tags", summary.tags)),
            ]
        )
    if context.feedback:
        with _section("Feedback"):
            for feedback in context.feedback[:MOST_ITEMS]:
                score = "" if feedback.score is None else badge(f"{feedback.score:g}")
                show_line(
                    shorten(feedback.key, 80),
                    score,
                    muted("from review") if feedback.source == "review" else "",
                )
                if feedback.comment:
                    show_text(feedback.comment[:1000], quiet=True)
    if context.metadata:
        with _section("Metadata"):
            show_facts(
                (shorten(name, 60), _metadata_value(name, value))
                for name, value in islice(context.metadata.items(), MOST_ITEMS)
            )


def _section(title: str) -> "st.delta_generator.DeltaGenerator":
    section = st.container(border=True, gap="xsmall")
    section.html(Markup("<b>{}</b>").format(title))
    return section


def _filter_links(field: str, values: Iterable[str]) -> Markup:
    return Markup(" ").join(
        link(badge(shorten(value, 60)), traces_url(None, **{field: value}))
        for value in islice(values, MOST_ITEMS)
    )


def _metadata_value(name: str, value: object) -> object:
    text = arguments_text(value)
    if isinstance(value, str | int) and len(text) <= 80 and "=" not in name:
        return link(text, traces_url(Filters(metadata={name: text})))
    return shorten(text, 300)
