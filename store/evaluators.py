"""Evaluators, one for each issue."""

from store.database import Database
from store.records.evaluator import Evaluator


def by_issue(db: Database) -> dict[int, Evaluator]:
    rows = db.rows("SELECT issue, record FROM evaluators ORDER BY issue")
    return {issue: Evaluator.model_validate_json(record) for issue, record in rows}


def find(db: Database, issue: int) -> Evaluator | None:
    record = db.value("SELECT record FROM evaluators WHERE issue = ?", [issue])
    return Evaluator.model_validate_json(record) if record else None


def save(db: Database, evaluator: Evaluator) -> None:
    """What an evaluator said is dropped when its checks change."""
    with db.transaction():
        if not is_current(db, evaluator):
            db.execute("DELETE FROM evaluator_results WHERE issue = ?", [evaluator.issue])
        db.append(
            "evaluators", [(evaluator.issue, evaluator.enabled, evaluator.model_dump_json())], upsert=True
        )


def is_current(db: Database, evaluator: Evaluator) -> bool:
    stored = find(db, evaluator.issue)
    return stored is not None and stored.checks == evaluator.checks
