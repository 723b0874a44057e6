"""Enabled evaluators at work: they score what arrives, and earlier conversations for the chart."""

from collections.abc import Mapping, Sequence

from engine.evaluators.runner import Runner, note_errors
from engine.issues.update import add_evidence
from engine.overview.refresh import refresh_from_board
from engine.runtime.jobs import Progress
from store import evaluator_results, evaluators, issues
from store.database import Database
from store.records.evaluator import Evaluator
from store.records.issue import Evidence, Issue

RECENT_CONVERSATIONS = 10_000


def active(db: Database) -> list[tuple[Evaluator, Issue]]:
    """The enabled evaluators, each with the issue that its hits go to. A dismissed issue's evaluator rests."""
    board, survivors = issues.by_id(db), issues.survivors(db)
    enabled = [e for e in evaluators.by_issue(db).values() if e.enabled and e.issue in survivors]
    return [(e, issue) for e in enabled if not (issue := board[survivors[e.issue]]).is_dismissed]


def score_arrivals(db: Database, progress: Progress) -> None:
    chosen = [evaluator for evaluator, _ in active(db)]
    keys = {
        e.issue: evaluator_results.unscored(db, e.issue, after_revision=e.enabled_at_revision) for e in chosen
    }
    with Runner(db, progress) as runner:
        _score(runner, chosen, keys, as_evidence=True)


def score_history(
    runner: Runner, chosen: Sequence[Evaluator], latest: int | None = RECENT_CONVERSATIONS
) -> None:
    """Score what the evaluators have not read. Hits from before one was enabled are charted, not filed."""
    db = runner.db
    arrived = {
        e.issue: evaluator_results.unscored(db, e.issue, after_revision=e.enabled_at_revision) for e in chosen
    }
    _score(runner, chosen, arrived, as_evidence=True)
    earlier = {
        e.issue: list(set(evaluator_results.unscored(db, e.issue, latest=latest)) - set(arrived[e.issue]))
        for e in chosen
    }
    _score(runner, chosen, earlier, as_evidence=False)


def score_again(runner: Runner, outdated: Mapping[int, Sequence[str]]) -> None:
    """Replace what methods that are outdated, given by issue, said while monitoring."""
    db = runner.db
    filing = [evaluator for evaluator, _ in active(db) if evaluator.issue in outdated]
    arrived = {
        e.issue: evaluator_results.made_by(db, e.issue, "monitor", outdated[e.issue], e.enabled_at_revision)
        for e in filing
    }
    _score(runner, filing, arrived, as_evidence=True)
    rest = {issue: evaluator_results.made_by(db, issue, "monitor", own) for issue, own in outdated.items()}
    _score(runner, list(evaluators.by_issue(db).values()), rest, as_evidence=False)


def _score(
    runner: Runner, chosen: Sequence[Evaluator], keys: dict[int, list[int]], *, as_evidence: bool
) -> None:
    db = runner.db
    found: dict[int, int] = {}
    for evaluator, graded in runner.on_stored(chosen, keys, "Scoring with evaluators"):
        issue = evaluator.issue
        note_errors(runner.progress, issue, [result for _, result in graded])
        hits = [
            Evidence(
                issue=issue,
                trajectory=t.key,
                turns=r.turns,
                reason=r.reason,
                source="evaluator",
                signature=r.signature,
            )
            for t, r in graded
            if r.outcome == "hit"
        ]
        method = runner.method(evaluator)
        with db.transaction():
            if not evaluators.is_current(db, evaluator):
                continue
            evaluator_results.put(db, issue, "monitor", method, graded)
            if as_evidence:
                changes = add_evidence(db, issue, hits, [t.key for t, r in graded if r.outcome != "error"])
                found[issue] = found.get(issue, 0) + len(hits)
                for reopened in changes.reopened:
                    refresh_from_board(db, f"An evaluator reopened #{reopened}")
                    runner.progress.note(
                        f"Issue {reopened} is open again: its evaluator found it in new conversations."
                    )
    if listed := ", ".join(f"{count:,} for issue {issue}" for issue, count in found.items() if count):
        runner.progress.note(f"Evaluator hits: {listed}.")
