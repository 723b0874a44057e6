"""The history of runs."""

from store.database import Database
from store.errors import NotFoundError
from store.records.run import RunRecord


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
