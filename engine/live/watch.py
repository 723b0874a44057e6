"""Rounds on a schedule: import what is new, run, and post new and reopened issues."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from filelock import Timeout

from engine.ingest.containers.files import find_files
from engine.ingest.summary import problem_lines
from engine.live.langsmith_api import Credentials
from engine.live.pull import PullReport, pull_langsmith
from engine.live.webhook import Webhook, project_webhook, start_collecting, unsent_events
from engine.runs.imports import import_paths
from engine.runs.run import run
from engine.runtime.jobs import CancelledError, Progress
from store import pulls
from store.clock import now
from store.database import Database
from store.errors import TracesiftError
from store.pulls import WatchPlan
from store.records.imports import ImportReport
from store.vocabulary import JudgeName

UNFINISHED_SUFFIXES = {".tmp", ".part", ".partial", ".crdownload"}


@dataclass
class Round:
    started_at: datetime = field(default_factory=now)
    added: int = 0
    updated: int = 0
    rejected: int = 0
    ran: bool = False  # not where nothing had changed
    posted: int = 0
    errors: list[str] = field(default_factory=list)  # each of these steps is tried again next round

    def count(self, report: ImportReport | PullReport) -> None:
        self.added += report.added
        self.updated += report.updated
        self.rejected += report.rejected

    def __str__(self) -> str:
        parts = [f"{self.added:,} added", f"{self.updated:,} updated"]
        parts += [f"{self.rejected:,} records rejected"] if self.rejected else []
        parts += ["analysed"] if self.ran else []
        parts += [f"{self.posted:,} posted to the webhook"] if self.posted else []
        return " ".join([f"{self.started_at:%Y-%m-%d %H:%M:%S} UTC: {', '.join(parts)}.", *self.errors])


@dataclass
class Watch:
    db: Database
    plan: WatchPlan
    judge: JudgeName | None = None
    credentials: Credentials = field(default_factory=Credentials)
    webhook_secret: str = field(default="", repr=False)

    def rounds(self, progress: Progress) -> Iterator[Round]:
        """Goes on until it is cancelled. Only a fault in the plan ends it; any other waits for the next round."""
        for folder in self.plan.folders:
            _require_folder(Path(folder))
        project_webhook(self.db, self.webhook_secret)
        try:
            lock = self.db.exclusive("watch").acquire(timeout=0)
        except Timeout:
            raise TracesiftError(f"Project {self.db.name!r} is already being watched.") from None
        with lock:
            pulls.save_watch_plan(self.db, self.plan)
            while True:
                yield self._round(progress)
                progress.begin("Waiting for the next round")
                progress.stop.wait(self.plan.every_seconds)
                progress.check()
                progress.reset()

    def _round(self, progress: Progress) -> Round:
        result, webhook = Round(), None
        with _noting_errors(result):
            webhook = project_webhook(self.db, self.webhook_secret)
            start_collecting(self.db, webhook)
        for folder in self.plan.folders:
            with _noting_errors(result):
                self._import_changes(Path(folder), result, progress)
        if name := self.plan.langsmith_project:
            with _noting_errors(result):
                result.count(pull_langsmith(self.db, name, self.credentials, progress))
        with _noting_errors(result):
            result.ran = bool(run(self.db, progress, judge=self.judge, batch=self.plan.batch).id)
        if webhook:
            with _noting_errors(result):
                self._announce(webhook, result, progress)
        return result

    def _import_changes(self, folder: Path, result: Round, progress: Progress) -> None:
        known = pulls.file_stamps(self.db)
        # Stamped before they are read, so that a file that grows meanwhile is read again.
        stamps = {path: _stamp(path) for path in _exports_in(folder)}
        if changed := [path for path, stamp in stamps.items() if known.get(path.as_uri()) != stamp]:
            result.count(report := import_paths(self.db, changed, progress))
            pulls.save_file_stamps(self.db, {path.as_uri(): stamps[path] for path in changed})
            for line in problem_lines(report):
                progress.note(line)

    def _announce(self, webhook: Webhook, result: Round, progress: Progress) -> None:
        for action_id, event in unsent_events(self.db):
            progress.check()
            webhook.post(event)
            pulls.set_last_announced(self.db, action_id)
            result.posted += 1


@contextmanager
def _noting_errors(result: Round) -> Iterator[None]:
    try:
        yield
    except CancelledError:
        raise
    except (TracesiftError, OSError) as error:
        result.errors.append(str(error))


def _exports_in(folder: Path) -> list[Path]:
    _require_folder(folder)
    try:
        found = find_files([folder.resolve()])
    except TracesiftError:  # it is empty so far
        return []
    return [p for p in found if p.suffix not in UNFINISHED_SUFFIXES]


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_mode}"


def _require_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise TracesiftError(f"There is no folder {folder} to watch.")
