"""Grading a new version's traces against a dataset's assertions. Nothing is stored."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from engine.datasets import datasets
from engine.datasets.exports import example_id
from engine.evaluators import evaluators
from engine.evaluators.runner import Runner
from engine.ingest.unstored import unstored_batches
from engine.judges.choice import chosen_judge
from engine.runtime.jobs import Progress
from engine.text.masking import Hide, Masker
from store import issues
from store.database import Database
from store.errors import TracesiftError
from store.records.evaluator import Check, Result
from store.records.example import Assertion
from store.records.trajectory import Trajectory, Turn
from store.vocabulary import JudgeName

Mark = Literal["pass", "fail", "unsure", "missing"]

Said = tuple[str, int]  # a message's role, and a hash of its content

_MODAL = re.compile(
    r"\b(?:(?P<ban>(?:(?:must|should|shall|may|does|do) (?:not|never))|(?:must|should|does|do)n['’]t|never)"
    r"|must|should|shall|has to|needs to) (?:always )?(?P<be>be )?",
    re.IGNORECASE,
)


@dataclass
class Grading:
    """One assertion on one new trace. `missing`: the files have no answer to the example."""

    id: str  # of the example's conversation
    trace: str | None
    key: str
    comment: str
    result: Mark
    graded_by: str = ""
    reason: str = ""


@dataclass(frozen=True, eq=False)
class _Wanted:
    id: str
    names: tuple[str, ...]  # any of which a new trace may go by
    inputs: list[list[Said]]  # as it is, and as a masked export has it
    assertions: list[Assertion]


def check_dataset(
    db: Database, name: str, paths: Sequence[Path], progress: Progress, judge: JudgeName | None = None
) -> list[Grading]:
    matcher = _Matcher(db, name)
    gradings: list[Grading] = []
    answered: set[_Wanted] = set()
    with Runner(db, progress, judge) as runner:
        for batch in unstored_batches(paths, progress):
            work: dict[int | str, list[tuple[_Wanted, Assertion, Trajectory, int]]] = {}
            for trace in batch:
                for wanted, start in matcher.answers(trace):
                    answered.add(wanted)
                    for assertion in wanted.assertions:
                        grader = assertion.issue if assertion.issue in matcher.issues else assertion.comment
                        work.setdefault(grader or "", []).append((wanted, assertion, trace, start))
            for grader, cases in work.items():
                checks, hit_passes, graded_by = _grader(db, grader, judge)
                traces = {trace.key: trace for _, _, trace, _ in cases}
                results = dict(zip(traces, runner.results(checks, list(traces.values())), strict=True))
                for wanted, assertion, trace, start in cases:
                    mark, reason = _mark(results[trace.key], trace, start, hit_passes=hit_passes)
                    gradings.append(
                        Grading(
                            wanted.id, trace.id, assertion.key, assertion.comment, mark, graded_by, reason
                        )
                    )
    if not answered:
        raise TracesiftError(
            f"No trace answers an example of {name!r}. A trace must have the example's id, or its example_id in "
            "metadata, or begin with the same user messages; and the agent must have replied."
        )
    missing = [wanted for wanted in matcher.examples if wanted not in answered]
    gradings += [Grading(w.id, None, a.key, a.comment, "missing") for w in missing for a in w.assertions]
    return sorted(gradings, key=lambda grading: (grading.id, grading.trace or ""))


class _Matcher:
    """Texts are compared masked, since the new version was probably given a masked export."""

    def __init__(self, db: Database, name: str) -> None:
        self._masker = Masker()
        self.issues = issues.survivors(db)
        self.examples = [
            _Wanted(
                e.trajectory.id,
                (example_id(e), e.trajectory.id),
                [
                    list(_said(e.trajectory.turns[: e.length], hide).values())
                    for hide in (self._masker.text, self._masker.for_conversation(e.trajectory))
                ],
                e.assertions,
            )
            for e in datasets.read(db, name)
            if e.assertions
        ]
        if not self.examples:
            raise TracesiftError(
                f"No example of {name!r} has an assertion. Add some, or add an issue's examples."
            )
        self._by_name = {known: wanted for wanted in self.examples for known in wanted.names}
        self._by_messages: dict[tuple[int, ...], list[_Wanted]] = {}
        for wanted in self.examples:
            for messages in set(map(_user_messages, wanted.inputs)):
                self._by_messages.setdefault(messages, []).append(wanted)

    def answers(self, trace: Trajectory) -> Iterator[tuple[_Wanted, int]]:
        """The examples that the trace answers, each with the position at which it stops replaying the input."""
        said = _said(trace.turns, self._masker.text)
        named = self._by_name.get(str(trace.metadata.get("example_id"))) or self._by_name.get(trace.id)
        messages = _user_messages(list(said.values()))
        openings = (self._by_messages.get(messages[:count]) for count in range(len(messages), 0, -1))
        for wanted in [named] if named else next(filter(None, openings), []):
            fresh = [
                at
                for index, (at, own) in enumerate(said.items())
                if all(given[index : index + 1] != [own] for given in wanted.inputs)
            ]
            if any(trace.turns[at].role == "ai" for at in fresh):
                yield wanted, fresh[0]


def _said(turns: list[Turn], hide: Hide) -> dict[int, Said]:
    return {
        at: (turn.role, hash((*hide(turn.text).split(), *(call.name for call in turn.tool_calls))))
        for at, turn in enumerate(turns)
        if turn.role in ("human", "ai") and not turn.agent and (turn.text or turn.tool_calls)
    }


def _user_messages(said: list[Said]) -> tuple[int, ...]:
    return tuple(content for role, content in said if role == "human")


def _grader(db: Database, grader: int | str, judge: JudgeName | None) -> tuple[list[Check], bool, str]:
    """The checks for an issue's assertions or for a person's wording, whether a hit is a pass, and their name."""
    if isinstance(grader, int):
        return evaluators.for_issue(db, grader).checks, False, f"evaluator of issue {grader}"
    if (name := chosen_judge(db, judge)) != "local":
        return (
            [Check(question=f"The agent failed to meet this requirement: {grader}")],
            False,
            f"{name} judge",
        )
    statement, required = as_statement(grader)
    return [Check(question=statement)], required, "local judge"


def as_statement(comment: str) -> tuple[str, bool]:
    """The event that a requirement is about, which is what the local judge can look for; and if it must happen."""
    sentence = re.split(r"(?<=[.!?])\s", comment, maxsplit=1)[0]
    if not (modal := _MODAL.search(sentence)):
        return sentence, True
    subject = sentence[: modal.start()].strip() or "The agent"
    return f"{subject} {'was' if modal['be'] else 'did'} {sentence[modal.end() :]}", not modal["ban"]


def _mark(result: Result, trace: Trajectory, start: int, *, hit_passes: bool) -> tuple[Mark, str]:
    if result.outcome in ("skipped", "error"):
        return "unsure", result.reason
    places = trace.positions(result.turns)
    only_in_input = any(trace.turns[at].role == "ai" for at in places) and places[-1] < start
    if hit_passes:
        return (
            ("pass", result.reason) if result.outcome == "hit" else ("fail", "The judge found no sign of it.")
        )
    return ("fail", result.reason) if result.outcome == "hit" and not only_in_input else ("pass", "")
