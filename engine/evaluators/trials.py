"""Testing evaluators on their issues' evidence, on a clean sample, and on what people judged."""

from collections.abc import Mapping, Sequence

from engine.evaluators.runner import Runner, note_errors
from store import evaluator_results, evaluators
from store.database import Database
from store.records.evaluator import Evaluator, Figures

# A judge is slow or costs money, so a question's test holds only so many cases of each sort unless asked.
QUESTION_CASES = 20


def pending(
    db: Database, chosen: Sequence[Evaluator], *, everything: bool = False, retry: bool = False
) -> dict[int, list[int]]:
    """By issue, the trajectories that a test would read now: what was tested before is not read again."""
    limited = [e.issue for e in chosen if e.asks_a_judge and not everything]
    whole = [e.issue for e in chosen if e.issue not in limited]
    return evaluator_results.untested(db, whole, retry=retry) | evaluator_results.untested(
        db, limited, QUESTION_CASES, retry=retry
    )


def run_tests(
    runner: Runner, chosen: Sequence[Evaluator], *, everything: bool = False, retry: bool = False
) -> None:
    _test(runner, chosen, pending(runner.db, chosen, everything=everything, retry=retry))


def retest(runner: Runner, outdated: Mapping[int, Sequence[str]]) -> None:
    """Replace the test results of methods that are outdated, given by issue."""
    keys = {
        issue: evaluator_results.made_by(runner.db, issue, "test", own) for issue, own in outdated.items()
    }
    _test(runner, list(evaluators.by_issue(runner.db).values()), keys)


def _test(runner: Runner, chosen: Sequence[Evaluator], keys: Mapping[int, Sequence[int]]) -> None:
    db = runner.db
    for evaluator, graded in runner.on_stored(chosen, keys, "Testing evaluators"):
        note_errors(runner.progress, evaluator.issue, [result for _, result in graded])
        method = runner.method(evaluator)
        with db.transaction():
            if evaluators.is_current(db, evaluator):
                evaluator_results.put(db, evaluator.issue, "test", method, graded)


def board_line(figures: Figures) -> str:
    if not (figures.evidence or figures.clean):
        return "Not tested yet" if figures.untested or not figures.skipped else "Its test could not run"
    skipped = f", {figures.skipped:,} skipped" if figures.skipped else ""
    caught = f"Catches {figures.caught:,} of {figures.evidence:,}"
    return f"{caught}, {_alarms(figures.false_alarms)} in {figures.clean:,}{skipped}"


def people_line(figures: Figures) -> str:
    parts = []
    if figures.confirmed:
        parts.append(f"catches {figures.confirmed_caught:,} of {figures.confirmed:,} confirmed")
    if figures.cleared:
        parts.append(f"{_alarms(figures.cleared_flagged)} in {figures.cleared:,} ruled out")
    line = ", ".join(parts) or "no verdicts yet"
    return line[0].upper() + line[1:]


def _alarms(count: int) -> str:
    return f"{count:,} false alarm{'' if count == 1 else 's'}"
