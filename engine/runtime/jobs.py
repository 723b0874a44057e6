"""Long work: it reports progress, can be cancelled, and outlives the page that started it."""

import logging
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from store.database import Database
from store.errors import TracesiftError

Result = TypeVar("Result")


class CancelledError(TracesiftError):
    def __init__(self) -> None:
        super().__init__("Stopped. What was finished is saved.")


@dataclass
class Progress:
    """The work writes here, from any thread; a page or the terminal reads."""

    stage: str = "Starting"
    done: int = 0
    total: int | None = None
    finished_stages: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    spent_usd: float = 0.0
    spent_tokens: int = 0
    unpriced_tokens: int = 0  # of those, the ones of models with no known price
    partial: Any = None  # the result so far, for work that streams it
    on_note: Callable[[str], None] | None = None
    stop: threading.Event = field(default_factory=threading.Event)

    def begin(self, stage: str, total: int | None = None) -> None:
        self.check()
        if self.stage != Progress.stage:
            self.finished_stages.append(self.stage)
        self.stage, self.done, self.total = stage, 0, total

    def advance(self, count: int = 1) -> None:
        self.done += count
        self.check()

    def note(self, message: str) -> None:
        """Something that the analyst should know, such as a cost estimate or a step that was skipped."""
        if message not in self.notes:
            self.notes.append(message)
            if self.on_note:
                self.on_note(message)

    def reset(self) -> None:
        """For work that goes in rounds: each has its own stages, notes and spend cap."""
        self.stage, self.finished_stages, self.notes = Progress.stage, [], []
        self.spent_usd, self.spent_tokens, self.unpriced_tokens = 0.0, 0, 0

    def check(self) -> None:
        if self.stop.is_set():
            raise CancelledError


class Job(Generic[Result]):
    """Work on a thread of its own."""

    def __init__(self, work: Callable[[Progress], Result]) -> None:
        self.progress = Progress()
        self.result: Result | None = None
        self.error: str | None = None
        self._ended_at = math.inf
        self._thread = threading.Thread(target=self._run, args=[work], daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._ended_at == math.inf

    def ran_after(self, moment: float) -> bool:
        """Whether it had not ended at that moment of `time.monotonic`."""
        return self._ended_at > moment

    def cancel(self) -> None:
        self.progress.stop.set()

    def wait(self, seconds: float | None = None) -> None:
        self._thread.join(seconds)

    def _run(self, work: Callable[[Progress], Result]) -> None:
        try:
            self.result = work(self.progress)
        except (TracesiftError, OSError) as error:
            self.error = str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("A job failed")
            self.error = f"Tracesift hit an unexpected {type(error).__name__}. The terminal has the details."
        finally:
            self._ended_at = time.monotonic()


_jobs: dict[tuple[Database, str], Job[Any]] = {}
_starting = threading.Lock()


def start_job(db: Database, name: str, work: Callable[[Progress], Result]) -> Job[Result]:
    """Start the work, unless a job of that name is still running in this project: then return that one."""
    with _starting:
        job = find_job(db, name)
        if job is None or not job.running:
            job = _jobs[db, name] = Job(work)
        return job


def find_job(db: Database, name: str) -> Job[Any] | None:
    """The latest job of that name, running or finished."""
    return _jobs.get((db, name))


def latest_jobs(db: Database) -> dict[str, Job[Any]]:
    return {name: job for (owner, name), job in list(_jobs.items()) if owner is db}


def running_jobs(db: Database) -> dict[str, Job[Any]]:
    return {name: job for name, job in latest_jobs(db).items() if job.running}


def forget_job(db: Database, name: str) -> None:
    _jobs.pop((db, name), None)
