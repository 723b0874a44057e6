"""Filling, reading and editing datasets."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from engine.datasets import examples
from engine.datasets.cuts import input_length
from engine.datasets.examples import Example
from engine.runtime.jobs import Progress
from engine.search.selection import saved_search, select
from engine.text.names import checked_name
from store import datasets, trajectories
from store.database import Database
from store.errors import NotFoundError
from store.records.example import Assertion, DatasetEntry
from store.records.filters import Filters
from store.records.trajectory import Trajectory


def add_to_dataset(db: Database, name: str, selection: Mapping[int, Sequence[int]], source: str) -> int:
    """Add trajectories, each with the keys of its marked turns. Returns how many are new to the dataset."""
    entries = [DatasetEntry(key, source, turns=list(turns)) for key, turns in selection.items()]
    return datasets.add(db, checked_name(name, "dataset"), entries)


def add_issue(
    db: Database, name: str, issue_id: int, keys: Sequence[int] | None = None, *, accepted_only: bool = False
) -> int:
    """Add the issue's examples, or some, but never a rejected one. Returns how many are new to the dataset."""
    name = checked_name(name, "dataset")
    wanted = ("accepted",) if accepted_only else ("accepted", "proposed")
    entries = [
        DatasetEntry(e.trajectory.key, f"issue {issue_id}", issue_id, e.turns, e.input_end, e.assertions)
        for e in examples.of_issue(db, issue_id, keys)
        if e.status in wanted
    ]
    return datasets.add(db, name, entries)


def add_matching(
    db: Database,
    name: str,
    filters: Filters | None,
    search: str | None,
    progress: Progress,
    *,
    accepted_only: bool = False,
) -> int:
    """Add what passes the filters and matches the saved search. An issue's come with their assertions."""
    selection = select(db, filters, search, progress)
    if filters and filters.issue is not None:
        return add_issue(db, name, filters.issue, list(selection), accepted_only=accepted_only)
    if search is not None:
        return add_to_dataset(db, name, selection, f"search: {saved_search(db, search).question}")
    source = f"cluster {filters.cluster}" if filters and filters.cluster is not None else "traces"
    return add_to_dataset(db, name, selection, source)


def read(db: Database, name: str, keys: Sequence[int] | None = None) -> Iterator[Example]:
    """The dataset's examples in order, or those of some of its trajectories."""
    for batch in trajectories.batches(db, datasets.keys(db, name) if keys is None else keys):
        entries = datasets.entries(db, name, [trajectory.key for trajectory in batch])
        yield from (_example(t, entries[t.key]) for t in batch if t.key in entries)


def edit(
    db: Database,
    name: str,
    key: int,
    assertions: Iterable[tuple[str, str]] | None,
    last_turn: int | None = None,
) -> Example:
    """Change an example in this dataset only. `last_turn` is the position that ends its input."""
    with db.transaction():
        datasets.require(db, name)
        if not (example := next(read(db, name, [key]), None)):
            raise NotFoundError(f"That conversation is not in the dataset {name!r}.")
        example = examples.revised(example, assertions, last_turn)
        datasets.edit(db, name, key, example.input_end, example.assertions)
    return example


def _example(trajectory: Trajectory, entries: list[DatasetEntry]) -> Example:
    """Where several sources gave the conversation, its input ends before the first of their failures."""
    turns = list(dict.fromkeys(turn for entry in entries for turn in entry.turns))
    chosen = filter(None, (examples.length_until(trajectory, entry.input_end) for entry in entries))
    return Example(
        trajectory,
        min(chosen, default=0) or input_length(trajectory, turns),
        _with_distinct_keys(assertion for entry in entries for assertion in entry.assertions),
        turns,
        sources=[entry.source for entry in entries],
        issues=[entry.issue for entry in entries if entry.issue],
    )


def _with_distinct_keys(assertions: Iterable[Assertion]) -> list[Assertion]:
    found: dict[str, Assertion] = {}
    for assertion in {assertion.comment: assertion for assertion in assertions}.values():
        key = f"{assertion.key}_{len(found) + 1}" if assertion.key in found else assertion.key
        found[key] = replace(assertion, key=key)
    return list(found.values())
