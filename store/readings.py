"""What each reader last read of a trajectory, and by which method.

The readers are the detectors, each "Watch for" line, and each hosted screener.
"""

from collections.abc import Mapping, Sequence

from store.database import Database, among
from store.filters import LISTED_AT, NEGATIVE_BELOW, where
from store.records.filters import Filters

DETECTORS = "detectors"


def queue(
    db: Database, reader: str, filters: Filters | None, *, again: bool = False, outdated: Sequence[str] = ()
) -> dict[int, str]:
    """The keys and versions of what that reader has not read, or read by an `outdated` method, or of all `again`.

    Bad feedback goes first, then other feedback, errors, and the newest.
    """
    version = _version(reader)
    condition, parameters = where(filters)
    rows = db.rows(
        f"SELECT key, {version} FROM trajectories LEFT JOIN ratings ON trajectory = key WHERE {condition} "
        f"AND (? OR NOT EXISTS (FROM readings WHERE trajectory = key AND reader = ? AND version = {version} "
        "  AND NOT list_contains(?::VARCHAR[], method))) "
        f"ORDER BY rating < {NEGATIVE_BELOW} DESC NULLS LAST, error_count > 0 DESC, {LISTED_AT} DESC, key",
        [*parameters, again, reader, list(outdated)],
    )
    return dict(rows)


def methods(db: Database, reader: str) -> list[str]:
    return db.column("SELECT DISTINCT method FROM readings WHERE reader = ? ORDER BY method", [reader])


def read_by(db: Database, reader: str, method: str) -> list[int]:
    return db.column(
        "SELECT DISTINCT trajectory FROM readings WHERE reader = ? AND method = ? ORDER BY trajectory",
        [reader, method],
    )


def readers(db: Database, prefix: str) -> set[str]:
    return set(db.column("SELECT DISTINCT reader FROM readings WHERE starts_with(reader, ?)", [prefix]))


def unanswered(db: Database, reader: str) -> set[int]:
    return set(db.column("SELECT trajectory FROM readings WHERE reader = ? AND version IS NULL", [reader]))


def mark_read(db: Database, reader: str, method: str, versions: Mapping[int, str | None]) -> None:
    """A version of None records that the reader was asked, and gave no answer."""
    with db.transaction():
        db.execute(f"DELETE FROM readings WHERE reader = ? AND {among('trajectory', versions)}", [reader])
        present = set(db.column(f"SELECT key FROM trajectories WHERE {among('key', versions)}"))
        db.append(
            "readings",
            ((key, reader, version, method) for key, version in versions.items() if key in present),
        )


def set_method(db: Database, reader: str, method: str, keys: Sequence[int]) -> None:
    db.execute(
        f"UPDATE readings SET method = ? WHERE reader = ? AND {among('trajectory', keys)}", [method, reader]
    )


def forget(db: Database, reader: str) -> None:
    db.execute("DELETE FROM readings WHERE reader = ?", [reader])


def _version(reader: str) -> str:
    """New feedback makes a new version only for the detectors: other readers cost money or time."""
    return "revision::VARCHAR" if reader == DETECTORS else "digest"
