"""Running checks of all three kinds. A check that fails gives `error` results, and stops nothing else."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

import orjson

from engine.judges.choice import make_judge
from engine.judges.interface import Judge
from engine.runtime.jobs import CancelledError, Progress
from store import trajectories
from store.database import Database
from store.errors import TracesiftError
from store.records.evaluator import Check, Evaluator, Outcome, Result
from store.records.finding import Rule
from store.records.trajectory import Trajectory
from store.vocabulary import JudgeName

if TYPE_CHECKING:
    from engine.evaluators.sandbox import Sandbox
    from engine.overview.expectations import Expectation
    from store.records.profile import AgentProfile

Graded = list[tuple[Trajectory, Result]]

_FROM_VERDICT: dict[str, Outcome] = {
    "match": "hit",
    "no": "clear",
    "unsure": "skipped",
    "not_judged": "error",
}
_PRECEDENCE: tuple[Outcome, ...] = ("hit", "error", "skipped", "clear")


class Runner(ExitStack):
    """Use it in a `with` block. The judge is the project's unless one is named, and is made only if asked."""

    def __init__(
        self, db: Database, progress: Progress, judge_name: JudgeName | None = None, run: int | None = None
    ) -> None:
        super().__init__()
        self.db = db
        self.progress = progress
        self._judge_name = judge_name
        self._run = run
        self._judge_failure: str | None = None

    @cached_property
    def sandbox(self) -> "Sandbox":
        from engine.evaluators.sandbox import Sandbox

        return self.enter_context(Sandbox(self.progress))

    def results(self, checks: Sequence[Check], batch: list[Trajectory]) -> list[Result]:
        """One result for each trajectory: a hit if any check hits. The trajectories' keys must differ."""
        each = [self._guarded(check, batch) for check in checks]
        return [
            min(results, key=lambda r: _PRECEDENCE.index(r.outcome)) for results in zip(*each, strict=True)
        ]

    def on_stored(
        self, evaluators: Sequence[Evaluator], keys: Mapping[int, Sequence[int]], stage: str
    ) -> Iterator[tuple[Evaluator, Graded]]:
        """Each evaluator on its own keys, by issue. A trajectory is loaded once, however many read it."""
        wanted = {issue: set(own) for issue, own in keys.items()}
        if not (everything := sorted(set().union(*wanted.values()))):
            return
        self.progress.begin(stage, len(everything))
        for batch in trajectories.batches(self.db, everything):
            for evaluator in evaluators:
                if own := [t for t in batch if t.key in wanted.get(evaluator.issue, ())]:
                    yield evaluator, list(zip(own, self.results(evaluator.checks, own), strict=True))
            self.progress.advance(len(batch))

    def method(self, evaluator: Evaluator) -> str:
        """What to store with the results that were just made."""
        from engine.evaluators.staleness import JUDGE, rule_methods

        judge = {JUDGE: self._judge.identity} if evaluator.asks_a_judge else {}
        return orjson.dumps(rule_methods(self.db, evaluator, self.progress) | judge).decode()

    def _guarded(self, check: Check, batch: list[Trajectory]) -> list[Result]:
        self.progress.check()
        try:
            if check.rule:
                return self._by_rule(check.rule, batch)
            if check.code is not None:
                return self.sandbox.run(check.code, batch)
            return self._by_question(check.question or "", batch)
        except CancelledError:
            raise
        except TracesiftError as error:
            reason = str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("A check failed")
            reason = f"The {check.kind} hit an unexpected {type(error).__name__}."
        return [Result("error", reason=reason)] * len(batch)

    def _by_rule(self, rule: Rule, batch: list[Trajectory]) -> list[Result]:
        from engine.screening.rules import apply_rule

        hits: dict[int, Result] = {}
        for finding in apply_rule(self.db, rule, batch, self._profile, self.progress):
            if any(expectation.describes(finding) for expectation in self._expectations):
                continue
            hit = hits.setdefault(finding.trajectory, Result("hit", [], finding.reason, finding.signature))
            hit.turns = list(dict.fromkeys(hit.turns + finding.turns))
        return [hits.get(trajectory.key) or Result("clear") for trajectory in batch]

    def _by_question(self, question: str, batch: list[Trajectory]) -> list[Result]:
        if self._judge_failure:
            raise TracesiftError(self._judge_failure)
        try:
            verdicts = self._judge.read(question, batch)
        except (
            TracesiftError
        ) as error:  # no key, no model or no budget: the next question would fare no better
            self._judge_failure = str(error)
            raise
        return [
            Result("clear") if v.outcome == "no" else Result(_FROM_VERDICT[v.outcome], v.turns, v.reason)
            for v in verdicts
        ]

    @cached_property
    def _expectations(self) -> list["Expectation"]:
        """What the Agent Overview calls expected is no failure here either."""
        from engine.overview.document import read
        from engine.overview.expectations import Expectation

        lines = read(self.db).items("expected")
        tools = self._profile.tools if lines else {}
        return [Expectation(line, tools) for line in lines]

    @cached_property
    def _profile(self) -> "AgentProfile":
        from engine.screening.profile import load_profile

        return load_profile(self.db)

    @cached_property
    def _judge(self) -> Judge:
        return make_judge(self.db, self._judge_name, self.progress, "evaluator", self._run)


def note_errors(progress: Progress, issue_id: int, results: Sequence[Result]) -> None:
    if error := next((result for result in results if result.outcome == "error"), None):
        progress.note(f"The evaluator of issue {issue_id} could not read every conversation: {error.reason}")
