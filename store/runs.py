"""The history of runs, and what each reader has yet to read."""

from collections.abc import Mapping

from store.database import Database, among
from store.errors import NotFoundError
from store.filters import LISTED_AT, NEGATIVE_BELOW, where
from store.records.filters import Filters
from store.records.run import RunRecord

DETECTORS = "detectors"


def save(db: Database, record: RunRecord) -> None:
    with db.transaction():
        record.id = record.id or db.new_keys("run")[0]
        db.append("runs", [(record.id, record.model_dump_json())], upsert=True)


def history(db: Database, limit: int | None = None, offset: int = 0) -> list[RunRecord]:
    """The latest first."""
    records = db.column("SELECT record FROM runs ORDER BY id DESC LIMIT ? OFFSET ?", [limit, offset])
    return [RunRecord.model_validate_json(record) for record in records]


def count(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM runs"))


def latest(db: Database) -> RunRecord | None:
    return next(iter(history(db, 1)), None)


def get(db: Database, run: int) -> RunRecord:
    if not (record := db.value("SELECT record FROM runs WHERE id = ?", [run])):
        raise NotFoundError(f"There is no run {run}.")
    return RunRecord.model_validate_json(record)


def queue(db: Database, reader: str, filters: Filters | None, *, again: bool = False) -> dict[int, str]:
    """The keys and versions of what that reader has not read, or of everything `again`.

    Bad feedback goes first, then other feedback, errors, and the newest. New feedback makes a new version only
    for the detectors: other readers cost money or time, and read only the content.
    """
    version = "revision::VARCHAR" if reader == DETECTORS else "digest"
    condition, parameters = where(filters)
    rows = db.rows(
        f"SELECT key, {version} FROM trajectories LEFT JOIN ratings ON trajectory = key WHERE {condition} "
        f"AND (? OR NOT EXISTS (FROM readings WHERE trajectory = key AND reader = ? AND version = {version})) "
        f"ORDER BY rating < {NEGATIVE_BELOW} DESC NULLS LAST, error_count > 0 DESC, {LISTED_AT} DESC, key",
        [*parameters, again, reader],
    )
    return dict(rows)


def unanswered(db: Database, reader: str) -> set[int]:
    return set(db.column("SELECT trajectory FROM readings WHERE reader = ? AND version IS NULL", [reader]))


def mark_read(db: Database, reader: str, versions: Mapping[int, str | None]) -> None:
    with db.transaction():
        db.execute(f"DELETE FROM readings WHERE reader = ? AND {among('trajectory', versions)}", [reader])
        db.append("readings", ((key, reader, version) for key, version in versions.items()))
