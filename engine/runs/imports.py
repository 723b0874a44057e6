"""An import from start to end: the conversations are loaded, and then the enabled evaluators score them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Any

from engine.ingest.importer import load_paths, load_records, load_streams
from engine.runtime.jobs import Progress
from store.database import Database
from store.monitoring import any_enabled
from store.records.imports import ImportReport


def import_paths(db: Database, paths: Sequence[Path], progress: Progress) -> ImportReport:
    return _scored(db, load_paths(db, paths, progress), progress)


def import_streams(
    db: Database, streams: Iterable[tuple[str, IO[bytes]]], progress: Progress
) -> ImportReport:
    return _scored(db, load_streams(db, streams, progress), progress)


def import_records(db: Database, source_name: str, values: Iterable[Any], progress: Progress) -> ImportReport:
    return _scored(db, load_records(db, source_name, values, progress), progress)


def _scored(db: Database, report: ImportReport, progress: Progress) -> ImportReport:
    if any_enabled(db):
        from engine.evaluators.scoring import score_arrivals  # only now, as it is slow to load

        score_arrivals(db, progress)
    return report
