"""Running the enabled evaluators on export files, for an agent's own CI. Nothing is stored."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.evaluators.runner import Runner, note_errors
from engine.evaluators.scoring import active
from engine.ingest.unstored import unstored_batches
from engine.runtime.jobs import Progress
from store.database import Database
from store.errors import TracesiftError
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
