"""Running the enabled evaluators on export files, for an agent's own CI. Nothing is stored."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.improvements.evaluation.runner import Runner, note_errors
from engine.improvements.evaluation.scoring import active
from engine.ingest.importer import read_trajectories
from engine.jobs import Progress
from store.database import Database
from store.errors import TracesiftError
from store.records.trajectory import Trajectory
from store.vocabulary import JudgeName


@dataclass
class Evaluation:
    conversations: int = 0
    evaluators: int = 0
    hits: list[dict[str, Any]] = field(default_factory=list)
    errors: int = 0  # pairs of a conversation and an evaluator that could not read it


def evaluate_files(
    db: Database, paths: Sequence[Path], progress: Progress, judge: JudgeName | None = None
) -> Evaluation:
    if not (chosen := active(db)):
        raise TracesiftError("No evaluator is enabled. Run `tracesift evaluators enable --issue ID` first.")
    found = Evaluation(evaluators=len(chosen))
    with Runner(db, progress, judge) as runner:
        for batch in unstored_batches(paths, progress):
            hits: dict[tuple[int, int], dict[str, Any]] = {}
            for evaluator, issue in chosen:
                results = runner.results(evaluator.checks, batch)
                note_errors(progress, evaluator.issue, results)
                found.errors += sum(result.outcome == "error" for result in results)
                for place, (trajectory, result) in enumerate(zip(batch, results, strict=True)):
                    if result.outcome == "hit":
                        hits[place, issue.id] = {
                            "id": trajectory.id,
                            "issue": issue.id,
                            "name": issue.name,
                            "turns": trajectory.positions(result.turns),
                            "reason": result.reason,
                        }
            found.conversations += len(batch)
            found.hits += [hits[pair] for pair in sorted(hits)]
    return found


def unstored_batches(paths: Sequence[Path], progress: Progress) -> Iterator[list[Trajectory]]:
    """The files' trajectories, with negative keys: distinct, and never those of stored ones."""
    keys, count = itertools.count(-1, -1), 0
    for batch in read_trajectories(paths, progress):
        for trajectory in batch:
            trajectory.key = next(keys)
        count += len(batch)
        yield batch
    if not count:
        raise TracesiftError("No conversation could be read from those files.")
