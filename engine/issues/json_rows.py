"""Issues, their evidence and their log as JSON values, for commands."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict

from engine.issues.activity import describe
from engine.issues.frequency import describe_reach
from store import actions, evidence, issues, trajectories
from store.database import Database
from store.records.issue import BoardRow


def issues_as_json(db: Database, rows: Sequence[BoardRow]) -> list[dict[str, Any]]:
    """A run's description ends with how often the issue is seen. A person's is left as it is."""
    traces = evidence.trace_ids(db)
    reach = describe_reach(db, [row for row in rows if "description" not in row.issue.set_by_person])
    return [
        row.issue.model_dump()
        | row.model_dump(exclude={"issue"})
        | {
            "description": f"{row.issue.description}\n\n{reach.get(row.issue.id, '')}".strip(),
            "traces": traces.get(row.issue.id, []),
        }
        for row in rows
    ]


def evidence_as_json(db: Database, issue_id: int, *, removed: bool) -> list[dict[str, Any]]:
    """With conversation ids, and turns as positions."""
    entries = {e.trajectory: e for e in evidence.of_issue(db, issues.get(db, issue_id).id, removed=removed)}
    return [
        {"id": trajectory.id, "turns": trajectory.positions(entries[trajectory.key].turns)}
        | entries[trajectory.key].model_dump(include={"reason", "source", "happened_at"})
        for batch in trajectories.batches(db, list(entries))
        for trajectory in batch
    ]


def log_as_json(db: Database, issue_id: int | None) -> list[dict[str, Any]]:
    return [
        asdict(action)
        | {
            "summary": describe(action)
            + f": {action.value}" * (action.kind == "comment")
            + " (undone)" * action.undone
        }
        for action in actions.log(db, issue_id and issues.get(db, issue_id).id, with_undone=True)
    ]
