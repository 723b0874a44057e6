"""A paged table of trajectories."""

from collections.abc import Callable, Sequence

from markupsafe import Markup

from engine.text.display import shorten
from pages.widgets.badges import badge, rating_badge
from pages.widgets.links import trajectory_url
from pages.widgets.numbers import compact, duration, moment
from pages.widgets.table import Column, Row, page_offset, show_pager, show_table
from pages.widgets.text import muted
from store import trajectories
from store.database import Database
from store.records.filters import Filters
from store.records.trajectory import TrajectorySummary

PAGE_SIZE = 50
COLUMNS = (
    Column("Request", "main"),
    Column("Conversation"),
    Column("Errors"),
    Column("Feedback"),
    Column("Turns", "number"),
    Column("Latency", "number"),
    Column("Tokens", "number"),
    Column("Started (UTC)", "number"),
)


def trace_table(
    db: Database,
    filters: Filters | None,
    *,
    key: str,
    order: trajectories.Order = "newest",
    selectable: bool = True,
    page_size: int = PAGE_SIZE,
    total: int | None = None,
    url: Callable[[int], str] = trajectory_url,
) -> list[int]:
    """The matching trajectories, a page at a time (`page` in the URL). Returns the keys of the ticked rows.

    A click on a row opens it. Pass `total` where it is already counted, and `Filters(keys=...)` for a given set.
    """
    total = trajectories.count(db, filters) if total is None else total
    summaries = trajectories.summaries(db, filters, order, page_size, page_offset(total, page_size))
    ticked = summary_table(summaries, key=key, selectable=selectable, url=url)
    show_pager(total, page_size)
    return ticked


def summary_table(
    summaries: Sequence[TrajectorySummary],
    *,
    key: str,
    selectable: bool = True,
    url: Callable[[int], str] = trajectory_url,
) -> list[int]:
    """The same table for rows that are already chosen and ordered. Columns that no row fills are left out."""
    cells = [_cells(summary) for summary in summaries]
    filled = [index for index in range(len(COLUMNS)) if not cells or any(row[index] for row in cells)]
    rows = [
        Row([row[index] for index in filled], url(summary.key), summary.key)
        for summary, row in zip(summaries, cells, strict=True)
    ]
    return show_table([COLUMNS[index] for index in filled], rows, key=key, selectable=selectable)


def listed_time(summary: TrajectorySummary) -> str:
    """When it started; or, marked as such, when it was imported."""
    return moment(summary.started_at) if summary.started_at else f"imported {moment(summary.imported_at)}"


def _cells(summary: TrajectorySummary) -> list[object]:
    tokens = (summary.input_tokens or 0) + (summary.output_tokens or 0)
    return [
        shorten(summary.request, 200) or muted("No user message"),
        Markup('<span class="ts-id" title="{}">{}</span>').format(summary.id[:300], shorten(summary.id, 24)),
        badge(summary.error_count, "red", "error") if summary.error_count else "",
        rating_badge(summary.rating),
        f"{summary.turn_count:,}",
        duration(summary.latency_ms) if summary.latency_ms is not None else "",
        compact(tokens) if tokens else "",
        muted(listed_time(summary)),
    ]
