"""An issue's evaluator: making, editing, testing and enabling it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from engine.evaluators.runner import Runner
from engine.evaluators.scoring import score_history
from engine.evaluators.trials import run_tests
from engine.issues import triage
from engine.issues.update import add_evidence
from engine.judges.choice import chosen_judge, make_judge
from engine.runtime.jobs import Progress
from engine.text.display import shorten
from store import evaluators, issues, trajectories, verdicts
from store.clock import as_utc
from store.database import Database
from store.errors import TracesiftError
from store.records.evaluator import Check, Evaluator
from store.records.issue import Evidence, Issue
from store.vocabulary import Category, JudgeName, Severity

MAX_CODE_CHARS = 50_000


def for_issue(db: Database, issue_id: int) -> Evaluator:
    """The issue's evaluator, proposed now if it has none."""
    with db.transaction():
        return for_issues(db, [issues.get(db, issue_id)])[0]


def for_issues(db: Database, chosen: Sequence[Issue]) -> list[Evaluator]:
    with db.transaction():
        stored = evaluators.by_issue(db)
        proposed = [_proposal(issue, stored.get(issue.id)) for issue in chosen]
        for evaluator in proposed:
            if evaluator != stored.get(evaluator.issue):
                evaluators.save(db, evaluator)
    return proposed


def listed(db: Database) -> list[tuple[Issue, Evaluator]]:
    """The evaluators of issues that are not closed, and any other that is enabled."""
    enabled = {issue_id for issue_id, evaluator in evaluators.by_issue(db).items() if evaluator.enabled}
    shown = [issue for issue in issues.by_id(db).values() if issue.status != "closed" or issue.id in enabled]
    return list(zip(shown, for_issues(db, shown), strict=True))


def run_test(
    db: Database,
    issue_ids: Sequence[int],
    progress: Progress,
    judge: JudgeName | None = None,
    *,
    everything: bool = False,
) -> None:
    """Test what is not tested yet. `everything` lifts the limit on the cases that a judge reads."""
    chosen = for_issues(db, issues.get_many(db, issue_ids))
    with Runner(db, progress, judge) as runner:
        run_tests(runner, chosen, everything=everything, retry=True)
        score_history(runner, [e for e in chosen if e.enabled and not e.asks_a_judge])


def edit(db: Database, issue_id: int, checks: Sequence[Check]) -> None:
    """Replace the checks with a person's, which no run changes afterwards. They are then untested."""
    if not checks:
        raise TracesiftError("An evaluator needs at least one rule, question or piece of code.")
    with Runner(db, Progress()) as runner:
        for check in checks:
            _validate(runner, check)
    change(db, issue_id, checks=list(checks), author="person")


def reset(db: Database, issue_id: int) -> None:
    """Go back to what runs propose for the issue."""
    change(db, issue_id, checks=_proposal(issues.get(db, issue_id), None).checks, author="run")


def enable(db: Database, issue_ids: Sequence[int], progress: Progress) -> None:
    """From now on, imports are scored. So are recent conversations, for the chart, where no judge is needed."""
    with db.transaction():
        revision = trajectories.latest_revision(db)
        chosen = [
            e if e.enabled else change(db, e.issue, enabled=True, enabled_at_revision=revision)
            for e in for_issues(db, issues.get_many(db, issue_ids))
        ]
    run_test(db, [e.issue for e in chosen if not is_hosted(db, e)], progress)


def disable(db: Database, issue_ids: Sequence[int]) -> None:
    with db.transaction():
        for issue_id in issue_ids:
            change(db, issue_id, enabled=False)


def score_earlier(db: Database, issue_id: int, progress: Progress, judge: JudgeName | None = None) -> None:
    """Extend the chart to every conversation."""
    if not (evaluator := for_issue(db, issue_id)).enabled:
        raise TracesiftError(f"The evaluator of issue {issue_id} is not enabled.")
    with Runner(db, progress, judge) as runner:
        score_history(runner, [evaluator], latest=None)


def set_fix_time(db: Database, issue_id: int, moment: datetime | None) -> None:
    """When the fix went live. Without one, the chart goes by when the issue was closed as done."""
    change(db, issue_id, fixed_at=moment and as_utc(moment))


def from_search(
    db: Database,
    question: str,
    matches: Mapping[int, Sequence[int]],
    name: str | None = None,
    category: Category = "flawed_plan",
    severity: Severity = "medium",
) -> Issue:
    """Make an issue whose evaluator asks the question, or find the one that does. It is not yet enabled.

    `matches` are {trajectory key: turn keys}. Only results that a person marked count as people's verdicts.
    """
    question = _checked_question(question)
    with db.transaction():
        asking = (i for i in issues.by_id(db).values() if any(c.question == question for c in i.causes))
        issue = next((i for i in asking if not i.merged_into), None)
        if issue is None:
            marks = verdicts.marks(db, question)
            confirmed = {key: matches.get(key, []) for key, is_match in marks.items() if is_match}
            name = name or shorten(question, triage.LONGEST_NAME)
            issue = triage.create_issue(db, name, category, severity, confirmed, question)
            triage.rule_out(db, issue.id, {key: [] for key, is_match in marks.items() if not is_match})
        found = [
            Evidence(issue=issue.id, trajectory=key, turns=list(turns), reason="It matched the search.")
            for key, turns in matches.items()
        ]
        add_evidence(db, issue.id, found)
        for_issue(db, issue.id)
    return issue


def is_hosted(db: Database, evaluator: Evaluator) -> bool:
    """Whether running it sends trace text away, and costs money."""
    return evaluator.asks_a_judge and chosen_judge(db, None) != "local"


def cost_of(db: Database, keys: Sequence[int]) -> str:
    """What it would take for the project's hosted judge to read those trajectories."""
    from engine.judges.hosted import HostedJudge

    judge = make_judge(db, None, Progress())
    return f"Estimate: {judge.estimate(keys)}." if isinstance(judge, HostedJudge) else ""


def change(db: Database, issue_id: int, **changes: Any) -> Evaluator:
    with db.transaction():
        evaluator = for_issue(db, issue_id).model_copy(update=changes)
        evaluators.save(db, evaluator)
    return evaluator


def _proposal(issue: Issue, stored: Evaluator | None) -> Evaluator:
    """A check for each cause. What a person or Claude wrote stays, and so does each check once it is enabled."""
    if stored and stored.author == "person":
        return stored
    fresh = [
        Check(rule=cause.rule, question=None if cause.rule else cause.question, signature=cause.signature)
        for cause in issue.causes
        if cause.rule or cause.question
    ] or [Check(question=issue.name)]
    if stored is None:
        return Evaluator(issue=issue.id, checks=_distinct(fresh))
    if stored.author == "claude":
        return stored
    kept = {check.signature: check for check in stored.checks if stored.enabled}
    return stored.model_copy(
        update={"checks": _distinct([kept.get(check.signature, check) for check in fresh])}
    )


def _distinct(checks: list[Check]) -> list[Check]:
    """Rules first, since the first check names the evaluator's kind."""
    unique = {check.model_dump_json(exclude={"signature"}): check for check in checks}
    return sorted(unique.values(), key=lambda check: check.kind != "rule")


def _validate(runner: Runner, check: Check) -> None:
    if check.rule:
        from engine.screening.rules import apply_rule

        apply_rule(runner.db, check.rule, [])
    elif check.code is None:
        _checked_question(check.question or "")
    elif len(check.code) > MAX_CODE_CHARS:
        raise TracesiftError(f"Evaluator code can have up to {MAX_CODE_CHARS:,} characters.")
    elif problem := runner.sandbox.problem_with(check.code):
        raise TracesiftError(f"The code was not saved. {problem}")


def _checked_question(question: str) -> str:
    if not question.strip() or len(question) > triage.LONGEST_QUESTION:
        raise TracesiftError(f"A question needs from 1 to {triage.LONGEST_QUESTION:,} characters.")
    return question.strip()
