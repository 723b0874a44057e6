"""Verdicts, cached by question, judge and content; and people's marks on them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from store.clock import now
from store.database import Database, among

Row = tuple[int, Any, float, list[int], str]  # trajectory, outcome, score, turn keys, reason


class Ending(NamedTuple):
    read_closely: int | None = None
    missed: float | None = None


def digests(db: Database, keys: Sequence[int]) -> dict[int, str]:
    return dict(db.rows(f"SELECT key, digest FROM trajectories WHERE {among('key', keys)}"))


def add(db: Database, question: str, judge: str, rows: Sequence[Row], read_as: Mapping[int, str]) -> None:
    """`read_as` holds the digests from before reading: a trajectory that has changed since is left out."""
    with db.transaction():
        current, moment = digests(db, [row[0] for row in rows]), now()
        db.append(
            "verdicts",
            (
                (question, judge, key, current[key], *verdict, moment)
                for key, *verdict in rows
                if key in current and current[key] == read_as.get(key)
            ),
        )


def load(db: Database, question: str, judge: str, keys: Sequence[int]) -> list[Row]:
    """Those that still hold, oldest first."""
    return db.rows(
        "SELECT trajectory, outcome, score, turns, reason FROM verdicts JOIN trajectories "
        "ON key = trajectory AND trajectories.digest = verdicts.digest "
        f"WHERE question = ? AND judge = ? AND {among('trajectory', keys)} ORDER BY judged_at",
        [question, judge],
    )


def marks(db: Database, question: str) -> dict[int, bool]:
    """Whether each marked trajectory is a match."""
    return dict(db.rows("SELECT trajectory, is_match FROM search_marks WHERE question = ?", [question]))


def set_marks(db: Database, question: str, keys: Iterable[int], is_match: bool | None) -> None:
    """None removes the marks."""
    with db.transaction():
        stored = list(digests(db, list(keys)))
        db.execute(
            f"DELETE FROM search_marks WHERE question = ? AND {among('trajectory', stored)}", [question]
        )
        if is_match is not None:
            db.append("search_marks", ((question, key, is_match) for key in stored))


def clear(db: Database, question: str, judge: str) -> None:
    for table in ("verdicts", "search_endings"):
        db.execute(f"DELETE FROM {table} WHERE question = ? AND judge = ?", [question, judge])


def add_ending(db: Database, question: str, judge: str, state: str, ending: Ending) -> None:
    db.append("search_endings", [(question, judge, state, *ending)])


def ending(db: Database, question: str, judge: str, state: str) -> Ending | None:
    rows = db.rows(
        "SELECT read_closely, missed FROM search_endings WHERE question = ? AND judge = ? AND state = ?",
        [question, judge, state],
    )
    return Ending(*rows[-1]) if rows else None
