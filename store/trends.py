"""A project's figures over time. A conversation without a time is in the totals only."""

from datetime import datetime
from typing import NamedTuple

from store.database import Database
from store.filters import NEGATIVE_BELOW
from store.issue_figures import PERIODS, timeline

_FIGURES = f"""
    count(*), avg((error_count > 0)::INTEGER), count(rating), avg((rating < {NEGATIVE_BELOW})::INTEGER),
    median(latency_ms), quantile_cont(latency_ms, 0.95), avg(input_tokens), avg(output_tokens)
    FROM trajectories LEFT JOIN ratings ON trajectory = key"""


class Figures(NamedTuple):
    """None where no conversation records that. Latency and tokens are per conversation."""

    conversations: int = 0
    error_rate: float | None = None
    rated: int = 0
    negative_rate: float | None = None  # among those rated
    median_latency_ms: float | None = None
    p95_latency_ms: float | None = None
    mean_input_tokens: float | None = None
    mean_output_tokens: float | None = None


class Trends(NamedTuple):
    overall: Figures
    undated: int
    unit: str  # a key of PERIODS
    periods: dict[datetime, Figures]  # by start, oldest first, with no gaps


class ToolFailures(NamedTuple):
    tool: str
    failed: int
    results: int


def trends(db: Database) -> Trends:
    with db.snapshot():
        undated, *overall = db.rows(f"SELECT count(*) - count(started_at), {_FIGURES}")[0]
        if not (line := timeline(db)):
            return Trends(Figures(*overall), undated, "day", {})
        rows = db.rows(
            f"SELECT floor((epoch(started_at) - epoch($1::TIMESTAMP)) / $2)::INTEGER, {_FIGURES} "
            "WHERE started_at >= $1 GROUP BY 1",
            [line.starts[0], PERIODS[line.unit].total_seconds()],
        )
    found = {index: Figures(*figures) for index, *figures in rows}
    periods = {start: found.get(index, Figures()) for index, start in enumerate(line.starts)}
    return Trends(Figures(*overall), undated, line.unit, periods)


def failing_tools(db: Database, limit: int) -> list[ToolFailures]:
    rows = db.rows(
        "SELECT tool_name, count(*) FILTER (failed) AS failures, count(*) FROM turns WHERE tool_name IS NOT NULL "
        "GROUP BY 1 HAVING failures > 0 ORDER BY 2 DESC, 1 LIMIT ?",
        [limit],
    )
    return [ToolFailures(*row) for row in rows]
