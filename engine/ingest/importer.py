"""Importing exports into a project. Each batch is stored in a transaction of its own."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any

from msgspec.structs import replace

from engine.improvements.monitoring import score_new
from engine.ingest.containers.files import File, files_at, files_in, find_files
from engine.ingest.containers.tables import as_record
from engine.ingest.intake import Batch, take_in
from engine.ingest.limits import MEGABYTE
from engine.ingest.reader import FileReader, drop_needless_advice
from engine.ingest.restitch import Outcome
from engine.ingest.spans import Span
from engine.ingest.summary import nothing_taken, problem_lines
from engine.jobs import Progress
from store import imports, ledger, trajectories
from store.clock import now
from store.database import Database
from store.errors import TracesiftError
from store.records.imports import ImportReport
from store.records.trajectory import Trajectory

BATCH_BYTES = 96 * MEGABYTE
BATCH_SPANS = 100_000
NAMED_SOURCES = 3


def import_paths(db: Database, paths: Sequence[Path], progress: Progress) -> ImportReport:
    return _scored(db, _import_paths(db, paths, progress), progress)


def import_streams(
    db: Database, streams: Iterable[tuple[str, IO[bytes]]], progress: Progress
) -> ImportReport:
    streams = list(streams)
    files = (file for name, stream in streams for file in files_in(name, stream))
    return _scored(db, _Import(db, _source([name for name, _ in streams]), progress).run(files), progress)


def import_records(db: Database, source_name: str, values: Iterable[Any], progress: Progress) -> ImportReport:
    """For a feed. What one source sends in a day is one import in the history."""
    records = (as_record(value, number) for number, value in enumerate(values, 1))
    return _scored(
        db, _Import(db, source_name, progress, is_feed=True).run([(source_name, records)]), progress
    )


def read_trajectories(paths: Sequence[Path], progress: Progress) -> Iterator[list[Trajectory]]:
    """The conversations in those files, by way of a project that is thrown away."""
    with tempfile.TemporaryDirectory() as folder:
        db = Database(Path(folder, "scratch.duckdb"))
        try:
            report = _import_paths(db, paths, progress)
            if reason := nothing_taken(report):
                raise TracesiftError(reason)
            for line in problem_lines(report):
                progress.note(line)
            yield from trajectories.batches(db, trajectories.keys(db))
        finally:
            db.close()


def _import_paths(db: Database, paths: Sequence[Path], progress: Progress) -> ImportReport:
    found = find_files(paths)
    files = (file for path in found for file in files_at(path))
    return _Import(db, _source(list(map(str, paths))), progress).run(files)


def _scored(db: Database, report: ImportReport, progress: Progress) -> ImportReport:
    score_new(db, progress)
    return report


def _source(names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMED_SOURCES:,} more" if len(names) > NAMED_SOURCES else ""
    return ", ".join(names[:NAMED_SOURCES]).encode(errors="replace").decode() + more


class _Import:
    def __init__(self, db: Database, source: str, progress: Progress, *, is_feed: bool = False) -> None:
        self._db, self._progress, self._is_feed = db, progress, is_feed
        self._report = ImportReport(source, now())
        self._earlier = ImportReport(source, now())  # its entry in the history, as this import found it
        self._outcome = Outcome()

    def run(self, files: Iterable[File]) -> ImportReport:
        self._progress.begin("Importing")
        report, is_long = self._report, False
        try:
            # DuckDB compresses and commits one batch on another core while the next is read.
            with ThreadPoolExecutor(1) as writer:
                writing = None
                for spans, is_last in self._batches(files):
                    batch = self._claim(spans) if spans else None
                    if writing:
                        writing.result()
                    if is_long := is_long or not is_last:
                        ledger.defer_checkpoints(self._db, True)
                    report.rejected = sum(file.rejected for file in report.files)
                    report.finished = is_last and self._is_feed  # spares a feed's every request a transaction
                    writing = batch and writer.submit(take_in, self._db, batch, self._record)
                if writing:
                    writing.result()
        finally:
            if is_long:
                ledger.defer_checkpoints(self._db, False)
        if report.id and (is_long or not report.finished):
            report.finished = True
            self._save()
        return report

    def _batches(self, files: Iterable[File]) -> Iterator[tuple[list[Span], bool]]:
        """Each batch, and whether it is the last."""
        batch: list[Span] = []
        weight = 0
        for name, records in files:
            reader = FileReader(name)
            self._report.files.append(reader.report)
            for spans, size in reader.spans(records):
                batch += spans
                weight += size
                self._progress.advance()
                if weight >= BATCH_BYTES or len(batch) >= BATCH_SPANS:
                    yield batch, False
                    batch.clear()
                    weight = 0
        drop_needless_advice(self._report.files)
        yield batch, True

    def _claim(self, spans: list[Span]) -> Batch:
        report = self._report
        if not report.id:
            self._earlier = imports.begin(self._db, report, is_feed=self._is_feed)
            report.id = self._earlier.id
        claim = (report.id,)
        for span in spans:
            span.arrived_in(claim)
        return Batch(spans)

    def _record(self, outcome: Outcome, forgotten: int) -> None:
        report, total = self._report, self._outcome
        total.include(outcome)
        report.added, report.updated, report.unchanged = map(
            len, (total.added, total.updated, total.unchanged)
        )
        report.forgotten += forgotten
        self._save()

    def _save(self) -> None:
        report, earlier = self._report, self._earlier
        entry = replace(report, added=report.added + earlier.added, updated=report.updated + earlier.updated)
        if self._is_feed:
            entry.rejected += earlier.rejected
        else:  # it repeats an import that was cut short, so it meets what that one stored
            entry.unchanged = max(0, report.unchanged - earlier.added - earlier.updated)
        imports.save(self._db, entry)
