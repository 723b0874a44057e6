"""The findings that the last run held back, so that nothing is suppressed unseen."""

from collections.abc import Iterable
from typing import NamedTuple

from store.database import Database


class Suppression(NamedTuple):
    trajectory: int
    turns: list[int]
    signature: str
    reason: str
    line: str | None  # the "Expected" line that describes it, or
    preference: int | None  # the action that taught the preference


def replace(db: Database, suppressions: Iterable[Suppression]) -> None:
    with db.transaction():
        db.execute("DELETE FROM suppressions")
        db.append("suppressions", suppressions)
        db.execute("DELETE FROM suppressions WHERE trajectory NOT IN (SELECT key FROM trajectories)")


def counts(db: Database) -> dict[str | int, int]:
    """The number of conversations held back for each line, and for each preference."""
    rows = db.rows("SELECT line, preference, count(DISTINCT trajectory) FROM suppressions GROUP BY ALL")
    return {line or preference: count for line, preference, count in rows}


def load(db: Database) -> list[Suppression]:
    return [Suppression(*row) for row in db.rows("FROM suppressions ORDER BY trajectory, signature")]


def of_cause(db: Database, cause: str | int, limit: int, offset: int) -> list[Suppression]:
    """For one line or preference, one finding of each conversation."""
    column = "line" if isinstance(cause, str) else "preference"
    rows = db.rows(
        f"SELECT DISTINCT ON (trajectory) * FROM suppressions WHERE {column} = ? "
        "ORDER BY trajectory DESC, signature LIMIT ? OFFSET ?",
        [cause, limit, offset],
    )
    return [Suppression(*row) for row in rows]


def disowned(db: Database) -> set[tuple[int, str | None]]:
    """Trajectories and signatures that may not be evidence. An issue closed as incorrect keeps its own."""
    return set(
        db.rows(
            "SELECT trajectory, signature FROM suppressions LEFT JOIN actions ON id = preference "
            "WHERE kind IS DISTINCT FROM 'close'"
        )
    )
