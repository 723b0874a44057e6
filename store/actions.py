"""The triage log."""

from collections.abc import Iterable, Sequence

from msgspec.structs import astuple

from store.clock import now
from store.database import Database, among
from store.errors import NotFoundError
from store.records.action import Action


def record(db: Database, new: Sequence[Action]) -> None:
    """Append them as one batch. Sets each one's id, batch and time."""
    if not new:
        return
    with db.transaction():
        ids, moment = db.new_keys("action", len(new)), now()
        for action_id, action in zip(ids, new, strict=True):
            action.id, action.batch, action.made_at = action_id, ids[0], moment
        db.append("actions", map(astuple, new))
        if any(action.by_person for action in new):
            touch_memory(db)


def log(db: Database, issue_id: int | None = None, *, with_undone: bool = False) -> list[Action]:
    """Oldest first. An issue's log includes the merges into it and the split that made it."""
    return _select(
        db,
        "(? OR NOT undone) AND coalesce(? IN (issue, coalesce(target, issue)), true)",
        with_undone,
        issue_id,
    )


def get(db: Database, action_id: int) -> Action:
    if not (found := _select(db, "id = ?", action_id)):
        raise NotFoundError(f"There is no action {action_id} in the triage log.")
    return found[0]


def last_batch(db: Database) -> list[Action]:
    """What the latest click or command did, of all that a person did and has not undone."""
    return _select(
        db, "NOT undone AND batch = (SELECT max(batch) FROM actions WHERE by_person AND NOT undone)"
    )


def mark_undone(db: Database, action_ids: Iterable[int]) -> None:
    with db.transaction():
        db.execute(f"UPDATE actions SET undone = true WHERE {among('id', action_ids)}")
        touch_memory(db)


def switch_preference(db: Database, action_id: int, *, on: bool) -> None:
    with db.transaction():
        db.execute("UPDATE actions SET preference_off = ? WHERE id = ?", [not on, action_id])
        touch_memory(db)


def memory_revision(db: Database) -> int:
    """Rises on any triage and on any edit of the Agent Overview, and never because of a run."""
    return int(db.value("SELECT last FROM counters WHERE name = 'memory'") or 0)


def touch_memory(db: Database) -> None:
    db.new_keys("memory")


def _select(db: Database, condition: str, *parameters: object) -> list[Action]:
    return [Action(**row) for row in db.dicts(f"FROM actions WHERE {condition} ORDER BY id", parameters)]
