"""Claude writes an evaluator, and revises its code until that passes the test or it runs out of attempts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from engine.evaluators import evaluators
from engine.evaluators.prompt import EVALUATOR_WRITER
from engine.evaluators.runner import Runner
from engine.issues.triage import LONGEST_QUESTION
from engine.judges.choice import chosen_judge
from engine.models.excerpt import excerpt
from engine.models.hosted.claude import Claude, Request
from engine.models.hosted.pricing import Estimate, estimate
from engine.models.hosted.quoting import quote
from engine.runtime.jobs import Progress
from store import evaluator_results, evidence, issues, settings, trajectories
from store.database import Database
from store.errors import TracesiftError
from store.records.evaluator import Check, Evaluator, Result
from store.records.trajectory import Trajectory
from store.vocabulary import JudgeName

ATTEMPTS = 3
SHOWN = 3  # failing conversations in a prompt; as many healthy ones, and as many mistakes
EXCERPT_TOKENS = 2_000
REPLY_TOKENS = 8_000
TESTED_EVIDENCE = 200
LEAST_CAUGHT = 0.9
MOST_FALSE_ALARMS = 0.02


class WrittenAssertion(BaseModel):
    key: str
    comment: str


class EvaluatorDraft(BaseModel):
    code: str
    question: str
    assertions: list[WrittenAssertion]
    note: str


@dataclass
class _Trial:
    missed: list[tuple[Trajectory, Result]]
    alarms: list[tuple[Trajectory, Result]]
    failing: int
    healthy: int

    @property
    def passed(self) -> bool:
        crashed = any(result.outcome == "error" for _, result in self.missed + self.alarms)
        return not crashed and (
            self.failing - len(self.missed) >= LEAST_CAUGHT * self.failing
            and len(self.alarms) <= MOST_FALSE_ALARMS * self.healthy
        )

    def __str__(self) -> str:
        caught = self.failing - len(self.missed)
        return f"caught {caught} of {self.failing}, and was wrong about {len(self.alarms)} of {self.healthy} clean ones"


def estimate_draft(db: Database) -> Estimate:
    model = settings.load(db).investigator_model
    return estimate(model, ATTEMPTS, ATTEMPTS * 3 * SHOWN * EXCERPT_TOKENS, ATTEMPTS * REPLY_TOKENS // 4)


def write_with_claude(
    db: Database, issue_id: int, progress: Progress, judge: JudgeName | None = None
) -> None:
    """On a person's request: what Claude writes replaces the issue's checks, if it passes."""
    if chosen_judge(db, judge) != "claude":
        raise TracesiftError("This sends trace text to Claude. Choose Claude as the judge first.")
    progress.note(f"Writing the evaluator: {estimate_draft(db)}")
    with Runner(db, progress, "claude") as runner:
        draft(runner, Claude(db, progress, "evaluator"), evaluators.for_issue(db, issue_id), kept=[])
    evaluators.run_test(db, [issue_id], progress, "claude")


def draft(runner: Runner, claude: Claude, evaluator: Evaluator, kept: Sequence[Check]) -> Evaluator:
    """Put Claude's check beside the `kept` ones. Where it has none that passes, the evaluator only says so."""
    db = runner.db
    runner.progress.begin("Writing evaluators")
    failing, healthy = _test_set(runner, evaluator.issue, kept)
    if not failing:
        raise TracesiftError(f"Issue {evaluator.issue} has no evidence to write an evaluator from.")
    brief = _brief(db, evaluator.issue, failing[:SHOWN], healthy[:SHOWN])
    quoted, revisions = [*failing[:SHOWN], *healthy[:SHOWN]], ""
    changes: dict[str, Any] = {}
    for attempt in range(1, ATTEMPTS + 1):
        model, keys = claude.settings.investigator_model, [trajectory.key for trajectory in quoted]
        request = Request(
            model, EVALUATOR_WRITER, brief + revisions, EvaluatorDraft, keys, max_tokens=REPLY_TOKENS
        )
        reply = claude.ask(request)
        written: EvaluatorDraft | None = reply.value
        if written is None:  # unknown is not no: without a note, the next run asks again
            runner.progress.note(f"Claude wrote no evaluator for issue {evaluator.issue}. {reply.failure}")
            return evaluator
        changes = {"assertions": [(a.key, a.comment) for a in written.assertions if a.key and a.comment][:3]}
        if not written.code.strip():
            changes["note"] = f"Claude found that this takes a question, not code. {written.note}"
            if question := written.question.strip()[:LONGEST_QUESTION]:
                changes |= {"checks": [*kept, Check(question=question)], "author": "claude"}
            break
        trial = _try(runner, written.code, failing, healthy)
        if trial.passed:
            note = f"Claude's code passed on attempt {attempt}. {written.note}"
            changes |= {"checks": [*kept, Check(code=written.code)], "author": "claude", "note": note}
            break
        changes["note"] = f"Claude could not write code that passes in {ATTEMPTS} attempts. Its last {trial}."
        mistakes = [*trial.missed[:SHOWN], *trial.alarms[:SHOWN]]
        quoted += [trajectory for trajectory, _ in mistakes]
        revisions = _revision(written.code, trial, attempt)
    with db.transaction():
        current = evaluators.for_issue(db, evaluator.issue)
        untouched = (current.checks, current.enabled) == (evaluator.checks, evaluator.enabled)
        return evaluators.change(db, evaluator.issue, **changes) if untouched else current


def _test_set(
    runner: Runner, issue_id: int, kept: Sequence[Check]
) -> tuple[list[Trajectory], list[Trajectory]]:
    """The evidence that the kept checks miss, with what people confirmed first; and the clean cases."""
    cases = sorted(evaluator_results.cases(runner.db, issue_id), key=lambda case: case.verdict is None)
    failing = trajectories.load(runner.db, [c.trajectory for c in cases if c.should_hit][:TESTED_EVIDENCE])
    healthy = trajectories.load(runner.db, [c.trajectory for c in cases if not c.should_hit])
    if kept:
        results = runner.results(kept, failing)
        failing = [
            t for t, result in zip(failing, results, strict=True) if result.outcome != "hit"
        ] or failing
    return failing, healthy


def _try(runner: Runner, code: str, failing: list[Trajectory], healthy: list[Trajectory]) -> _Trial:
    graded = list(
        zip([*failing, *healthy], runner.results([Check(code=code)], [*failing, *healthy]), strict=True)
    )
    missed = [pair for pair in graded[: len(failing)] if pair[1].outcome != "hit"]
    alarms = [pair for pair in graded[len(failing) :] if pair[1].outcome in ("hit", "error")]
    return _Trial(missed, alarms, len(failing), len(healthy))


def _brief(db: Database, issue_id: int, failing: list[Trajectory], healthy: list[Trajectory]) -> str:
    issue = issues.get(db, issue_id)
    marked = {
        e.trajectory: e.turns for e in evidence.of_issue(db, issue_id, trajectories=[t.key for t in failing])
    }
    parts = [quote("issue", f"{issue.name}\n{issue.description}", category=issue.category)]
    for trajectory in failing:
        turns = marked.get(trajectory.key, [])
        text = excerpt(trajectory, EXCERPT_TOKENS, keep=turns).text
        parts.append(quote("conversation", text, kind="failing", failing_turns=trajectory.positions(turns)))
    parts += [quote("conversation", excerpt(t, EXCERPT_TOKENS).text, kind="healthy") for t in healthy]
    return "\n\n".join(parts)


def _revision(code: str, trial: _Trial, attempt: int) -> str:
    parts = ["", quote("code", code, attempt=attempt), f"That code {trial}. Revise it. Some of its mistakes:"]
    for kind, mistakes in (("failing", trial.missed), ("healthy", trial.alarms)):
        for trajectory, result in mistakes[:SHOWN]:
            text = excerpt(trajectory, EXCERPT_TOKENS, keep=result.turns).text
            parts.append(
                quote("conversation", text, kind=kind, your_result=result.outcome, reason=result.reason)
            )
    return "\n\n".join(parts)
