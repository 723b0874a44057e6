"""How often an issue happens, and since when. It is worded on each read, since triage and imports change it."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from engine.text.display import conversations
from store import issue_figures, trajectories
from store.database import Database
from store.records.issue import BoardRow

QUIET_SPELL = timedelta(days=3)
QUIET_GAPS = 5  # how many of its usual gaps must pass without it before it counts as new
LEAST_CASES = 4


def describe_reach(db: Database, rows: Sequence[BoardRow]) -> dict[int, str]:
    """A sentence or two for each issue that has evidence."""
    total, start = trajectories.count(db), issue_figures.first_start(db)
    callers = share_of_callers(db, rows)
    told = {}
    for row in (row for row in rows if row.count):
        also = f", and in {callers[row.issue.id]}" if row.issue.id in callers else ""
        how_often = f"Seen in {row.count:,} of {conversations(total)} ({_percent(row.share)}){also}."
        told[row.issue.id] = f"{how_often} {_when(row, start)}".strip()
    return told


def share_of_callers(db: Database, rows: Sequence[BoardRow]) -> dict[int, str]:
    """Such as "21% of the 71 that call x", for each issue about one tool that all of its evidence calls."""
    tools = {row.issue.id: {cause.tool for cause in row.issue.causes} for row in rows}
    only = {issue: tool for issue, own in tools.items() if len(own) == 1 and (tool := own.pop())}
    rates, total = issue_figures.among_callers(db, only), trajectories.count(db)
    return {
        row.issue.id: f"{_percent(rate.hits / rate.conversations)} of the {rate.conversations:,} "
        f"that call {only[row.issue.id]}"
        for row in rows
        if (rate := rates.get(row.issue.id)) and rate.hits == row.count and rate.conversations < total
    }


def _when(row: BoardRow, start: datetime | None) -> str:
    first, last = row.first_seen, row.last_seen
    if not (first and last and start):
        return ""
    told = f"First seen on {_day(first)}"
    if first.date() != last.date():
        told += f", last on {_day(last)}"
    if row.count >= LEAST_CASES and first - start > max(QUIET_SPELL, QUIET_GAPS * (last - first) / row.count):
        told += f"; the traces from {_day(start)} until then do not show it"
    return f"{told}."


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.1 else f"{share:.1%}" if share >= 0.001 else "under 0.1%"


def _day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y}"
