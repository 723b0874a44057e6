"""What an evaluator's stored results rest on, and which of them a run would make again."""

import orjson

from engine.judges.staleness import was_paid_for, would_read_again
from engine.runtime.jobs import Progress
from engine.runtime.versions import supersedes
from engine.screening.registry import DETECTORS
from engine.screening.staleness import topic_model
from store import evaluator_results, evaluators, issues
from store.database import Database
from store.records.evaluator import Evaluator
from store.vocabulary import JudgeName

JUDGE = "judge"


def rule_methods(db: Database, evaluator: Evaluator, progress: Progress) -> dict[str, str]:
    """By detector. Code needs no entry: its results go when it is edited."""
    methods = {}
    for rule in (check.rule for check in evaluator.checks if check.rule and check.rule.detector in DETECTORS):
        methods[rule.detector] = DETECTORS[rule.detector].method
        if "topic" in rule.parameters:
            methods["topic model"] = topic_model(db, progress)
    return methods


def outdated(db: Database, judge: JudgeName, progress: Progress) -> dict[int, list[str]]:
    """By issue, the methods whose results are stale. The evaluator of a dismissed issue is left."""
    stored, board, found = evaluators.by_issue(db), issues.by_id(db), dict[int, list[str]]()
    for issue_id, method in evaluator_results.methods(db):
        evaluator, issue, parts = stored.get(issue_id), board.get(issue_id), orjson.loads(method)
        if not evaluator or not issue or issue.is_dismissed:
            continue
        if evaluator.asks_a_judge and was_paid_for(parts[JUDGE]):
            continue  # its checks share one result, so redoing a rule would ask the question again
        rules = rule_methods(db, evaluator, progress)
        if any(supersedes(now, parts.get(name, "")) for name, now in rules.items()) or (
            evaluator.asks_a_judge and would_read_again(db, judge, parts[JUDGE], progress)
        ):
            found.setdefault(issue_id, []).append(method)
    return found
