"""Review queues: trajectories that wait for a person's verdict."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from store.clock import now
from store.database import Database, among
from store.errors import NotFoundError

ReviewVerdict = Literal["good", "bad", "unsure"]


class QueueItem(Struct, gc=False):
    trajectory: int
    id: str
    request: str
    verdict: ReviewVerdict | None
    note: str
    reviewed_at: datetime | None


def names(db: Database) -> list[str]:
    return db.column("SELECT name FROM queues ORDER BY name")


def listing(db: Database) -> list[dict[str, Any]]:
    return db.dicts(
        "SELECT name, count(trajectory) AS conversations, count(verdict) AS reviewed, "
        "count(*) FILTER (verdict = 'bad') AS bad, created_at "
        "FROM queues LEFT JOIN queue_items ON queue = name GROUP BY ALL ORDER BY name"
    )


def require(db: Database, name: str) -> None:
    if name not in (known := names(db)):
        raise NotFoundError(f"There is no queue named {name!r}. Queues: {', '.join(known) or 'none yet'}.")


def verdicts(db: Database, name: str) -> dict[int, ReviewVerdict | None]:
    """Every trajectory of the queue, in order, with its verdict so far."""
    require(db, name)
    return dict(db.rows("SELECT trajectory, verdict FROM queue_items WHERE queue = ? ORDER BY place", [name]))


def items(db: Database, name: str, trajectory_keys: Sequence[int]) -> list[QueueItem]:
    rows = db.rows(
        "SELECT trajectory, id, request, verdict, note, reviewed_at FROM queue_items "
        f"JOIN trajectories ON key = trajectory WHERE queue = ? AND {among('trajectory', trajectory_keys)} "
        "ORDER BY place",
        [name],
    )
    return [QueueItem(*row) for row in rows]


def add(db: Database, name: str, trajectory_keys: Sequence[int]) -> int:
    """Make the queue if need be. Returns how many trajectories it did not hold before."""
    with db.transaction():
        db.execute("INSERT OR IGNORE INTO queues VALUES (?, ?)", [name, now()])
        wanted = set(db.column(f"SELECT key FROM trajectories WHERE {among('key', trajectory_keys)}"))
        wanted -= verdicts(db, name).keys()
        new = [key for key in dict.fromkeys(trajectory_keys) if key in wanted]
        places = db.new_keys("queue_item", len(new))
        db.append("queue_items", [(name, *item, None, "", None) for item in zip(new, places, strict=True)])
    return len(new)


def set_review(db: Database, name: str, trajectory: int, verdict: ReviewVerdict | None, note: str) -> None:
    db.execute(
        "UPDATE queue_items SET verdict = ?, note = ?, reviewed_at = ? WHERE queue = ? AND trajectory = ?",
        [verdict, note, now() if verdict else None, name, trajectory],
    )


def remove(db: Database, name: str, trajectory_keys: Sequence[int]) -> None:
    require(db, name)
    db.execute(f"DELETE FROM queue_items WHERE queue = ? AND {among('trajectory', trajectory_keys)}", [name])


def delete(db: Database, name: str) -> None:
    with db.transaction():
        require(db, name)
        db.execute("DELETE FROM queue_items WHERE queue = ?", [name])
        db.execute("DELETE FROM queues WHERE name = ?", [name])
