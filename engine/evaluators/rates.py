"""How often an evaluator hits over time, and on each side of a fix."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from store import actions, evaluator_results, fixes
from store.database import Database
from store.records.evaluator import Evaluator, Period


@dataclass
class Rate:
    """Conversations without a time are in none of these."""

    unit: Literal["hour", "day", "week"]
    periods: list[Period]
    fixed_at: datetime | None
    before: Period | None = None
    after: Period | None = None


def rate(db: Database, evaluator: Evaluator) -> Rate:
    first, last = evaluator_results.monitored_span(db, evaluator.issue) or (datetime.min, datetime.min)
    span = last - first
    found = Rate(
        "hour" if span < timedelta(days=2) else "day" if span < timedelta(days=90) else "week", [], None
    )
    found.periods = evaluator_results.periods(db, evaluator.issue, found.unit)
    found.fixed_at = evaluator.fixed_at or _last_fix(db, evaluator.issue)
    if found.fixed_at:
        sides = evaluator_results.around(db, evaluator.issue, found.fixed_at)
        found.before, found.after = sides.get(False), sides.get(True)
    return found


def _last_fix(db: Database, issue_id: int) -> datetime | None:
    """When the issue was last closed as done, or else when its fix was put on a branch."""
    closed = [a.made_at for a in actions.log(db, issue_id) if a.kind == "close" and a.value == "done"]
    fix = fixes.find(db, issue_id)
    return max(closed, default=fix.applied_at if fix else None)
