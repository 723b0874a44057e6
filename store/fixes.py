"""The latest fix of each issue."""

from store.database import Database
from store.records.fix import Fix


def find(db: Database, issue: int) -> Fix | None:
    record = db.value("SELECT record FROM fixes WHERE issue = ?", [issue])
    return Fix.model_validate_json(record) if record else None


def save(db: Database, fix: Fix) -> None:
    with db.transaction():
        db.execute("DELETE FROM fixes WHERE issue = ?", [fix.issue])
        db.append("fixes", [(fix.issue, fix.trajectories, fix.model_dump_json())])
