"""An issue's evaluator and examples together, as JSON values."""

from typing import Any

from engine.datasets import examples
from engine.evaluators.report import evaluator_rows
from store.database import Database


def improvement_summary(db: Database, issue_id: int) -> dict[str, Any]:
    """The issue's evaluator with its figures, and its examples, rejected ones excepted."""
    return {
        "evaluator": evaluator_rows(db, [issue_id])[0],
        "examples": [
            e.as_json() | {"status": e.status}
            for e in examples.of_issue(db, issue_id)
            if e.status != "rejected"
        ],
    }
