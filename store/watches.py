"""Which trajectories each "Watch for" line still has to be asked of."""

from collections.abc import Iterable, Sequence

from store.database import Database


def asked(db: Database) -> set[str]:
    """The signatures of the lines that have been put to every trajectory."""
    return set(db.column("SELECT signature FROM watched_lines"))


def unanswered(db: Database, signature: str) -> list[int]:
    return db.column("SELECT trajectory FROM unanswered_watches WHERE signature = ?", [signature])


def mark_asked(db: Database, signature: str, without_answer: Iterable[int]) -> None:
    with db.transaction():
        forget(db, [signature])
        db.append("watched_lines", [(signature,)])
        db.append("unanswered_watches", ((signature, key) for key in without_answer))


def forget(db: Database, signatures: Sequence[str]) -> None:
    with db.transaction():
        for table in ("watched_lines", "unanswered_watches"):
            db.execute(f"DELETE FROM {table} WHERE list_contains(?::VARCHAR[], signature)", [signatures])
