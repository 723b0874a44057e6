"""Loading exports into a project. Each batch is stored in a transaction of its own."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import IO, Any

from msgspec.structs import replace

from engine.ingest import chunks
from engine.ingest.arrivals import Arrival, arrivals_in, joined
from engine.ingest.chunks import Chunk
from engine.ingest.containers.files import File, files_at, files_in, find_files
from engine.ingest.containers.tables import as_record
from engine.ingest.file_reports import FileAccount, drop_needless_advice
from engine.ingest.intake import take_in
from engine.ingest.reader import Contents
from engine.ingest.restitch import Outcome
from engine.ingest.spans import Span
from engine.runtime.jobs import Progress
from engine.runtime.workers import spread
from store import imports, ledger
from store.clock import now
from store.database import Database
from store.records.imports import ImportReport

BATCH_CHARS = 12_000_000
NAMED_SOURCES = 3


def load_paths(db: Database, paths: Sequence[Path], progress: Progress) -> ImportReport:
    found = find_files(paths)
    files = (file for path in found for file in files_at(path))
    return _Import(db, _source(list(map(str, paths))), progress).run(files)


def load_streams(db: Database, streams: Iterable[tuple[str, IO[bytes]]], progress: Progress) -> ImportReport:
    streams = list(streams)
    files = (file for name, stream in streams for file in files_in(name, stream))
    return _Import(db, _source([name for name, _ in streams]), progress).run(files)


def load_records(db: Database, source_name: str, values: Iterable[Any], progress: Progress) -> ImportReport:
    """For a feed. What one source sends in a day is one import in the history."""
    records = (as_record(value, number) for number, value in enumerate(values, 1))
    return _Import(db, source_name, progress, is_feed=True).run([(source_name, records)])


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
        batch: list[list[Arrival]] = []
        chars = 0
        try:
            # DuckDB compresses and commits one batch while the next is read.
            with closing(self._lots(files)) as lots, ThreadPoolExecutor(1) as writer:
                writing = None
                for lot in lots:
                    batch.append(lot)
                    chars += sum(arrival.chars for arrival in lot)
                    if chars >= (BATCH_CHARS if writing else BATCH_CHARS / 2):  # an early start
                        if writing:
                            writing.result()
                        ledger.defer_checkpoints(self._db, is_long := True)
                        writing = writer.submit(self._store, batch)
                        batch, chars = [], 0
            if writing:
                writing.result()
            drop_needless_advice(report.files)
            report.finished = self._is_feed  # spares a feed's every request a transaction
            self._store(batch)
        finally:
            if is_long:
                ledger.defer_checkpoints(self._db, False)
        if report.id and (is_long or not report.finished):
            report.finished = True
            self._save()
        return report

    def _lots(self, files: Iterable[File]) -> Generator[list[Arrival], None, None]:
        """What each chunk brings, in order. The files' reports grow meanwhile."""
        account = None
        for contents, arrivals in self._read(chunks.chunks_of(files)):
            yield arrivals
            for part in contents:
                if account is None:
                    account = FileAccount(part.file_name)
                    self._report.files.append(account.report)
                account.include(part)
                self._progress.advance(part.records)
                if part.ends_file:
                    yield from map(self._claimed, account.finish(chunks.CHUNK_BYTES))
                    account = None

    def _read(self, unread: Iterator[Chunk]) -> Iterator[tuple[list[Contents], list[Arrival]]]:
        """Spans name their import, so other cores join in once it has its number."""
        for chunk in unread:
            contents, spans = chunks.read_spans(chunk)
            yield contents, self._claimed(spans) if spans else []
            if self._report.id:
                break
        yield from spread(partial(chunks.read_arrivals, self._report.id), unread, chunks.is_unparsed)

    def _claimed(self, spans: list[Span]) -> list[Arrival]:
        report = self._report
        if not report.id:
            self._earlier = imports.begin(self._db, report, is_feed=self._is_feed)
            report.id = self._earlier.id
        return arrivals_in(spans, report.id)

    def _store(self, batch: list[list[Arrival]]) -> None:
        self._report.rejected = sum(file.rejected for file in self._report.files)
        if arrivals := joined(batch):
            take_in(self._db, arrivals, self._record)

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
