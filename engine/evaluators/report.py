"""Evaluators as JSON values, for commands."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict

from engine.evaluators import evaluators
from engine.evaluators.runner import Runner
from engine.evaluators.trials import board_line, people_line, run_tests
from engine.runtime.jobs import Progress
from store import evaluator_results, issues
from store.database import Database
from store.records.evaluator import Check, Evaluator


def evaluator_rows(db: Database, issue_ids: Sequence[int]) -> list[dict[str, Any]]:
    """Rules and code are first tested on any new cases. A question waits for a run or a test of its own."""
    chosen = issues.get_many(db, issue_ids)
    found = evaluators.for_issues(db, chosen)
    with Runner(db, Progress()) as runner:
        run_tests(runner, [evaluator for evaluator in found if not evaluator.asks_a_judge])
    figures, totals = evaluator_results.figures(db, issue_ids), evaluator_results.monitor_totals(db)
    return [
        {
            "issue": issue.id,
            "name": issue.name,
            **_definition(evaluator),
            **asdict(figures[issue.id]),
            "test": board_line(figures[issue.id]),
            "by_people": people_line(figures[issue.id]),
            **dict(zip(("hits", "scored", "errors"), totals.get(issue.id, (0, 0, 0)), strict=True)),
        }
        for issue, evaluator in zip(chosen, found, strict=True)
    ]


def describe_check(check: Check) -> str:
    if check.rule:
        from engine.screening.rules import describe_rule

        return describe_rule(check.rule)
    return check.code or check.question or ""


def _definition(evaluator: Evaluator) -> dict[str, Any]:
    checks = [
        {"kind": check.kind, "description": describe_check(check)}
        | check.model_dump(exclude_none=True, exclude={"signature"})
        for check in evaluator.checks
    ]
    return {"kind": evaluator.kind, "checks": checks} | evaluator.model_dump(
        include={"author", "note", "enabled"}
    )
