"""The last step of a run: every issue gets a tested evaluator, and a fix where it is tagged for one.

Examples need no step of their own, since every piece of evidence is one.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from engine.evaluators.evaluators import for_issues
from engine.evaluators.runner import Runner
from engine.evaluators.scoring import score_again
from engine.evaluators.staleness import outdated
from engine.evaluators.trials import retest, run_tests
from engine.fixes.fixes import propose_fix
from engine.issues.triage import NEEDS_FIX
from engine.runtime.jobs import CancelledError, Progress
from store import evidence, fixes, issues
from store.database import Database
from store.errors import TracesiftError
from store.records.evaluator import Evaluator
from store.vocabulary import JudgeName


def propose(db: Database, judge_name: JudgeName, progress: Progress, run: int | None = None) -> None:
    """For every issue that stands. Repeating it reads only what is new, and keeps what people changed."""
    board = issues.by_id(db).values()
    chosen = [i for i in board if not i.merged_into and not i.is_dismissed]
    proposed = for_issues(db, chosen)
    with Runner(db, progress, judge_name, run) as runner:
        if judge_name == "claude":
            with _noted(progress, "Claude stopped writing evaluators."):
                _draft(runner, proposed, run)
            proposed = for_issues(db, chosen)
        stale = outdated(db, judge_name, progress)
        retest(runner, stale)
        score_again(runner, stale)
        run_tests(runner, proposed, retry=True)
    for issue in chosen:
        if NEEDS_FIX in issue.tags and issue.status != "closed" and not fixes.find(db, issue.id):
            with _noted(progress, f"Issue {issue.id} got no fix."):
                propose_fix(db, issue.id, progress, judge_name, run)


def _draft(runner: Runner, proposed: Sequence[Evaluator], run: int | None) -> None:
    """Claude gets one turn at each evaluator that no rule covers and that no person has touched."""
    from engine.evaluators.drafting import draft
    from engine.models.hosted.claude import Claude

    counts = evidence.counts(runner.db)
    open_to_it = [
        e for e in proposed if e.asks_a_judge and e.author == "run" and not e.enabled and not e.note
    ]
    for evaluator in (e for e in open_to_it if counts.get(e.issue)):
        claude = Claude(runner.db, runner.progress, "evaluator", run)
        draft(runner, claude, evaluator, kept=[check for check in evaluator.checks if check.rule])


@contextmanager
def _noted(progress: Progress, consequence: str) -> Iterator[None]:
    """The board is saved by now, so a failure here is a note on the run and not its end."""
    try:
        yield
    except CancelledError:
        raise
    except TracesiftError as error:
        progress.note(f"{consequence} {error}")
