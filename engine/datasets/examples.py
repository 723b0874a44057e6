"""Regression examples: one for each piece of evidence, built from the store whenever it is needed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from engine.datasets.assertions import edited_assertions, propose_assertions
from engine.datasets.cuts import input_length, possible_ends
from engine.text.trajectory_json import turn_as_json
from store import actions, datasets, evaluators, evidence, examples, issues, trajectories
from store.database import Database
from store.errors import NotFoundError, TracesiftError
from store.records.example import Assertion, ExampleDecision, ExampleStatus
from store.records.trajectory import Trajectory


@dataclass
class Example:
    trajectory: Trajectory
    length: int  # of the input, in turns
    assertions: list[Assertion]
    turns: list[int]  # keys of the turns that went wrong
    status: ExampleStatus = "accepted"
    sources: list[str] = field(default_factory=list)
    issues: list[int] = field(default_factory=list)

    @property
    def input_end(self) -> int | None:
        return self.trajectory.turns[self.length - 1].key if self.length else None

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.trajectory.id,
            "inputs": {"messages": [turn_as_json(turn) for turn in self.trajectory.turns[: self.length]]},
            "assertions": [{"key": a.key, "comment": a.comment} for a in self.assertions],
        }


def statuses(db: Database, issue_id: int) -> dict[int, ExampleStatus]:
    """The issue's examples by trajectory, the latest first."""
    decided = examples.decisions(db, issue_id)
    return {key: decided.get(key, ExampleDecision()).status for key in evidence.trajectories_of(db, issue_id)}


def of_issue(db: Database, issue_id: int, keys: Sequence[int] | None = None) -> Iterator[Example]:
    issue, board = issues.get(db, issue_id), issues.by_id(db)
    # Evidence that came through a merge is still of its own issue's category.
    homes = {cause.signature: board[home] for home, own in issues.own_causes(db).items() for cause in own}
    found = {entry.trajectory: entry for entry in evidence.of_issue(db, issue_id, trajectories=keys)}
    decided = examples.decisions(db, issue_id)
    written = evaluator.assertions if (evaluator := evaluators.find(db, issue_id)) else []
    for batch in trajectories.batches(
        db, list(found) if keys is None else [key for key in keys if key in found]
    ):
        for trajectory in batch:
            entry, decision = found[trajectory.key], decided.get(trajectory.key, ExampleDecision())
            category = homes.get(entry.signature or "", issue).category
            yield Example(
                trajectory,
                length_until(trajectory, decision.input_end)
                or input_length(trajectory, entry.turns, category),
                decision.assertions or propose_assertions(issue, category, entry, trajectory, written),
                entry.turns,
                decision.status,
                issues=[issue_id],
            )


def decide(db: Database, issue_id: int, keys: Sequence[int], status: ExampleStatus) -> None:
    """Accept or reject examples, or take that back. A rejected one leaves the datasets that it was put in."""
    with db.transaction():
        _require(db, issue_id, keys)
        decided = examples.decisions(db, issue_id)
        examples.decide(
            db, issue_id, {k: replace(decided.get(k, ExampleDecision()), status=status) for k in keys}
        )
        if status == "rejected":
            datasets.remove_from_issues(db, _family(db, issue_id), keys)


def edit(
    db: Database,
    issue_id: int,
    key: int,
    assertions: Iterable[tuple[str, str]] | None,
    last_turn: int | None = None,
) -> Example:
    """Change an example, also in the datasets that hold it. `last_turn` is the position that ends its input."""
    with db.transaction():
        _require(db, issue_id, [key])
        example = revised(next(of_issue(db, issue_id, [key])), assertions, last_turn)
        if not example.assertions:
            raise TracesiftError("An example needs at least one assertion. Reject it instead.")
        examples.decide(
            db, issue_id, {key: ExampleDecision(example.status, example.input_end, example.assertions)}
        )
        datasets.edit_from_issues(db, _family(db, issue_id), key, example.input_end, example.assertions)
    return example


def revised(example: Example, assertions: Iterable[tuple[str, str]] | None, last_turn: int | None) -> Example:
    if assertions is not None:
        example.assertions = edited_assertions(assertions, example.assertions)
    if last_turn is not None:
        if last_turn not in possible_ends(example.trajectory):
            raise TracesiftError(
                f"An input cannot end at turn {last_turn}. It ends at a user's message or a tool's result."
            )
        example.length = last_turn + 1
    return example


def length_until(trajectory: Trajectory, input_end: int | None) -> int | None:
    """The length of the input that ends at the turn with that key, if there is one."""
    return next((at + 1 for at, turn in enumerate(trajectory.turns) if turn.key == input_end), None)


def _require(db: Database, issue_id: int, keys: Sequence[int]) -> None:
    issues.get(db, issue_id)
    if others := set(keys) - set(evidence.trajectories_of(db, issue_id)):
        name = next(iter(trajectories.ids(db, list(others)).values()), "that was chosen")
        raise NotFoundError(f"The conversation {name} is not an example of issue {issue_id}.")


def _family(db: Database, issue_id: int) -> list[int]:
    """The issue, and every other whose evidence came to it through merges and splits."""
    survivors = issues.survivors(db)
    splits = [action for action in actions.log(db) if action.kind == "split"]
    holders = {issue_id}
    for split in reversed(splits):
        if split.target in survivors and survivors[split.target] in holders:
            holders.add(survivors[split.issue])
    return [member for member, survivor in survivors.items() if survivor in holders]
