"""How often issues happen, and when. A conversation without a time makes no trend."""

import math
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from store.clock import now
from store.database import Database

MOST_PERIODS = 60
PERIODS = {"hour": timedelta(hours=1), "day": timedelta(days=1), "week": timedelta(weeks=1)}
RISE_FACTOR = 1.5
RISE_DEVIATIONS = 2.0
RISE_LEAST_HITS = 3

_PERIOD = "greatest(0, floor((epoch(?::TIMESTAMP) - epoch({})) / ?))::INTEGER"  # counted back from the last


class Rate(NamedTuple):
    hits: int
    conversations: int

    def rose_from(self, before: "Rate") -> bool:
        """Clearly higher: by half as much again, and by more than chance explains."""
        if self.hits < RISE_LEAST_HITS or not before.conversations or not self.conversations:
            return False
        old, new = before.hits / before.conversations, self.hits / self.conversations
        pooled = min(1.0, (before.hits + self.hits) / (before.conversations + self.conversations))
        spread = math.sqrt(pooled * (1 - pooled) * (1 / before.conversations + 1 / self.conversations))
        return new >= RISE_FACTOR * old and new - old > RISE_DEVIATIONS * spread


class Timeline(NamedTuple):
    """The periods that trends are counted in, oldest first, with the conversations of each."""

    unit: str
    starts: list[datetime]
    conversations: list[int]


def timeline(db: Database) -> Timeline | None:
    first, last = db.rows(
        "SELECT min(started_at), max(started_at) FROM trajectories WHERE started_at < ?",
        [now() + PERIODS["day"]],  # one wrong clock must not push every other conversation off the chart
    )[0]
    if first is None:
        return None
    unit = next((name for name, step in PERIODS.items() if last - first < step * (MOST_PERIODS - 1)), "week")
    step = PERIODS[unit]
    last_start = last - (last - datetime.min) % step  # datetime.min is a Monday at midnight
    count = min(MOST_PERIODS, math.ceil((last_start - first) / step) + 1)
    starts = [last_start - step * back for back in reversed(range(count))]
    totals = dict(
        db.rows(
            f"SELECT {_PERIOD.format('started_at')}, count(*) FROM trajectories WHERE started_at >= ? GROUP BY 1",
            _period_parameters(unit, starts),
        )
    )
    return Timeline(unit, starts, [totals.get(back, 0) for back in reversed(range(count))])


def by_issue(db: Database) -> dict[int, dict[str, Any]]:
    """The figures of a BoardRow, for each issue that has evidence."""
    total = db.value("SELECT count(*) FROM trajectories")
    figures = {
        issue: {"count": count, "share": count / total, "first_seen": first, "last_seen": last}
        for issue, count, first, last in db.rows(
            "SELECT issue, count(DISTINCT trajectory), min(happened_at), max(happened_at) "
            "FROM placed_sightings WHERE NOT removed GROUP BY issue"
        )
    }
    if periods := timeline(db):
        trends: dict[int, list[int]] = {}
        for issue, back, count in db.rows(
            f"SELECT issue, {_PERIOD.format('happened_at')}, count(*) FROM evidence WHERE happened_at >= ? "
            "GROUP BY ALL",
            _period_parameters(periods.unit, periods.starts),
        ):
            trends.setdefault(issue, [0] * len(periods.starts))[-1 - back] = count
        for issue, trend in trends.items():
            figures[issue] |= {"trend": trend, "rising": _rising(trend, periods.conversations)}
    return figures


def rates_around(db: Database, issue_id: int, moment: datetime) -> tuple[Rate, Rate]:
    """The issue's rate until that moment, and since. Conversations without a time count as before it."""
    hits = db.rows(
        "SELECT count(*), count(*) FILTER (happened_at > ?) FROM evidence WHERE issue = ? AND NOT removed",
        [moment, issue_id],
    )[0]
    totals = db.rows(
        "SELECT count(*), count(*) FILTER (coalesce(ended_at, started_at) > ?) FROM trajectories", [moment]
    )[0]
    return Rate(hits[0] - hits[1], totals[0] - totals[1]), Rate(hits[1], totals[1])


def among_callers(db: Database, tools: Mapping[int, str]) -> dict[int, Rate]:
    """For each issue and its tool: the issue's rate in the conversations that call that tool, if any do."""
    if not tools:
        return {}
    rows = db.rows(
        """SELECT issue, count(trajectory), count(*)
        FROM (SELECT unnest(?::INTEGER[]) AS issue, unnest(?::VARCHAR[]) AS tool)
        JOIN (SELECT key, unnest(tools) AS tool FROM trajectories) USING (tool)
        LEFT JOIN (SELECT DISTINCT issue AS shown, trajectory FROM placed_sightings WHERE NOT removed)
            ON shown = issue AND trajectory = key
        GROUP BY issue""",
        [list(tools), list(tools.values())],
    )
    return {issue: Rate(hits, callers) for issue, hits, callers in rows}


def first_start(db: Database) -> datetime | None:
    started_at: datetime | None = db.value("SELECT min(started_at) FROM trajectories")
    return started_at


def _period_parameters(unit: str, starts: list[datetime]) -> list[Any]:
    return [starts[-1] + PERIODS[unit] - timedelta(milliseconds=1), PERIODS[unit].total_seconds(), starts[0]]


def _rising(trend: list[int], conversations: list[int]) -> bool:
    """Whether the last third of the periods has a higher rate than the rest."""
    cut = len(trend) - max(1, len(trend) // 3)
    before = Rate(sum(trend[:cut]), sum(conversations[:cut]))
    return Rate(sum(trend[cut:]), sum(conversations[cut:])).rose_from(before)
