"""The conversations in export files, for checks that store nothing."""

import itertools
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from engine.ingest.importer import load_paths
from engine.ingest.summary import nothing_taken, problem_lines
from engine.runtime.jobs import Progress
from store import trajectories
from store.database import Database
from store.errors import TracesiftError
from store.records.trajectory import Trajectory


def read_trajectories(paths: Sequence[Path], progress: Progress) -> Iterator[list[Trajectory]]:
    """The conversations in those files, by way of a project that is thrown away."""
    with tempfile.TemporaryDirectory() as folder:
        db = Database(Path(folder, "scratch.duckdb"))
        try:
            report = load_paths(db, paths, progress)
            if reason := nothing_taken(report):
                raise TracesiftError(reason)
            for line in problem_lines(report):
                progress.note(line)
            yield from trajectories.batches(db, trajectories.keys(db))
        finally:
            db.close()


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
