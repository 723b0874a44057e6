"""The trajectory filters, kept in the URL under the names of `Filters`' fields."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Any

import streamlit as st
from markupsafe import Markup
from pydantic import ValidationError

from engine.text.display import shorten
from pages.widgets.links import here_url, link
from pages.widgets.numbers import duration, moment
from pages.widgets.text import icon, show_line
from pages.widgets.url import LARGEST_NUMBER, bound
from store import clusters, facets, issues
from store.clock import as_utc
from store.database import Database
from store.records.filters import Filters
from store.vocabulary import FEEDBACK_KINDS

LIST_FIELDS = ("tags", "tools", "models", "ids", "keys")
ERROR_CHOICES = {True: "With errors", False: "Without errors"}
FEEDBACK_CHOICES = {
    "negative": "Negative feedback",
    "positive": "Positive feedback",
    "any": "Any feedback",
    "none": "No feedback",
}
DAY = timedelta(days=1)


def filter_bar(db: Database, *, text: bool = True) -> Filters:
    """Draw the filters, and return what they select: `Filters()` where none is set.

    `text=False` leaves out the box for exact text, on a page that has a search box of its own.
    """
    filters = url_filters()
    with st.container(horizontal=True, vertical_alignment="center"):
        if text:
            st.text_input(
                "Contains text",
                placeholder="Exact text, in any turn",
                icon=":material/search:",
                label_visibility="collapsed",
                **bound("text", filters.text or ""),
            )
        _choose("Errors", list(ERROR_CHOICES), ERROR_CHOICES.get, bound("error", filters.error))
        _choose("Feedback", FEEDBACK_KINDS, FEEDBACK_CHOICES.get, bound("feedback", filters.feedback))
        more = st.popover(
            "More filters", icon=":material/filter_list:", key="more-filters", on_change="rerun"
        )
        if more.open:
            with more:
                _more_filters(db, filters)
    _show_chips(db, filters)
    return filters


def url_filters() -> Filters:
    """What the URL selects. A value that cannot be read is ignored."""
    given: dict[str, Any] = {}
    for name in Filters.model_fields.keys() & st.query_params.keys():
        texts = st.query_params.get_all(name)
        value: Any = texts if name in LIST_FIELDS else texts[-1] or None
        if name == "metadata":
            value = dict(pair.partition("=")[::2] for pair in texts)
        with suppress(ValidationError, OverflowError):
            value = getattr(Filters(**{name: value}), name)
            numbers = [one for one in (value if name == "keys" else [value]) if isinstance(one, int | float)]
            if all(0 <= number <= LARGEST_NUMBER for number in numbers):
                given[name] = as_utc(value) if isinstance(value, datetime) else value
    return Filters(**given)


def _choose(
    label: str, options: Sequence[Any], describe: Callable[[Any], Any], binding: dict[str, Any]
) -> None:
    st.selectbox(
        label, options, None, describe, placeholder=label, label_visibility="collapsed", width=175, **binding
    )


def _more_filters(db: Database, filters: Filters) -> None:
    left, right = st.container(width=480).columns(2)
    last_day = (
        (max(filters.until, datetime.min + DAY) - timedelta.resolution).date() if filters.until else None
    )
    days: dict[str, Any] = {
        "format": "YYYY-MM-DD",
        "min_value": date.min,
        "max_value": date.max - DAY,
        "value": None,
    }
    left.date_input("From (UTC)", **days, **bound("since", filters.since.date() if filters.since else None))
    right.date_input(
        "To (UTC)",
        **days,
        **bound("until", last_day, lambda day: {"until": day and datetime.combine(day + DAY, time())}),
    )
    for column, label, name, offered, chosen in (
        (left, "Tools", "tools", facets.values(db, "tools"), filters.tools),
        (right, "Models", "models", facets.values(db, "models"), filters.models),
        (left, "Tags", "tags", facets.values(db, "tags"), filters.tags),
        (right, "Metadata", "metadata", facets.metadata_pairs(db), _pairs(filters)),
    ):
        options = list(dict.fromkeys([*offered, *chosen]))
        placeholder = "key=value" if name == "metadata" else "Any"
        column.multiselect(
            label, options, placeholder=placeholder, accept_new_options=True, **bound(name, chosen)
        )
    for column, label, name in (
        (left, "Fewest turns", "min_turns"),
        (right, "Most turns", "max_turns"),
        (left, "Least latency (ms)", "min_latency_ms"),
        (right, "Most latency (ms)", "max_latency_ms"),
    ):
        limit = getattr(filters, name)
        column.number_input(
            label,
            0,
            LARGEST_NUMBER,
            None,
            placeholder="Any",
            **bound(name, None if limit is None else int(limit)),
        )


def _pairs(filters: Filters) -> list[str]:
    return [f"{name}={value}" for name, value in filters.metadata.items()]


def _show_chips(db: Database, filters: Filters) -> None:
    """Every condition that is set, each with a way to remove it."""
    chosen = filters.model_dump(exclude_defaults=True)
    if not chosen:
        return
    chip = Markup('<a class="ts-badge ts-violet" href="{}" title="Remove this filter"><bdi>{}</bdi>{}</a>')
    chips = [
        chip.format(
            here_url(**{name: None, "page": None}), shorten(_describe(db, filters, name), 70), icon("close")
        )
        for name in chosen
    ]
    show_line(*chips, link("Clear filters", here_url(**dict.fromkeys([*chosen, "page"]))))


def _describe(db: Database, filters: Filters, name: str) -> str:
    value = getattr(filters, name)
    match name:
        case "since" | "until":
            return f"{'From' if name == 'since' else 'Before'} {moment(value).removesuffix(', 00:00')}"
        case "error":
            return ERROR_CHOICES[value]
        case "feedback":
            return FEEDBACK_CHOICES[value]
        case "min_turns" | "max_turns":
            return f"At {'least' if name == 'min_turns' else 'most'} {value:,} turns"
        case "min_latency_ms" | "max_latency_ms":
            return f"At {'least' if name == 'min_latency_ms' else 'most'} {duration(value)}"
        case "metadata":
            return ", ".join(_pairs(filters))
        case "issue" if issue := issues.by_id(db).get(value):
            return f"Evidence of #{value} {issue.name}"
        case "cluster" if names := [one.name for one in clusters.list_clusters(db) if one.id == value]:
            return f"Cluster: {names[0]}"
        case "keys":
            return f"{len(value):,} chosen"
    return f"{name.replace('_', ' ').capitalize()}: {', '.join(value) if isinstance(value, list) else value}"
