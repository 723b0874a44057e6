"""A run from start to end. Every stage can be repeated, so the next run finishes a stopped one."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import Timeout

from engine.evaluators.staleness import outdated
from engine.judges.choice import chosen_judge
from engine.overview import watch_lines
from engine.runtime.jobs import CancelledError, Progress
from engine.screening.staleness import due, regroupable
from store import actions, runs, trajectories
from store.clock import now
from store.database import Database
from store.errors import TracesiftError
from store.records.filters import Filters
from store.records.run import RunRecord
from store.vocabulary import JudgeName

LOCK = "run"
LOCK_POLL_SECONDS = 0.2


def run(
    db: Database,
    progress: Progress,
    judge: JudgeName | None = None,
    filters: Filters | None = None,
    batch: bool = False,
) -> RunRecord:
    """Read what is new or changed, or what the filters choose. `batch` screens through Message Batches."""
    if batch and chosen_judge(db, judge) != "claude":
        raise TracesiftError("Only the claude judge can screen in batches. Choose it, or leave batches off.")
    with _only_run(db, progress):
        _settle_abandoned(db)
        last = runs.latest(db)
        record = RunRecord(
            profile_size=last.profile_size if last else 0,
            judge=chosen_judge(db, judge),
            filters=filters if filters != Filters() else None,
            started_at=now(),
            revision=trajectories.latest_revision(db),
            memory_revision=actions.memory_revision(db),
        )
        if _nothing_new(db, last, record, progress):
            record.status, record.finished_at, record.skipped = "done", now(), trajectories.count(db)
            return record
        from engine.runs.stages import run_stages  # only now, as it is slow to load

        with _recorded(db, record, progress):
            run_stages(db, record, progress, batch)
        return record


def run_history(db: Database, limit: int | None = None, offset: int = 0) -> list[RunRecord]:
    """The latest first. A run whose process died shows as stopped, not as running."""
    try:
        with db.exclusive(LOCK).acquire(timeout=0):
            _settle_abandoned(db)
    except Timeout:
        pass
    return runs.history(db, limit, offset)


def _settle_abandoned(db: Database) -> None:
    """Only for the holder of the lock, who knows that no run is under way."""
    if (last := runs.latest(db)) and last.status == "running":
        last.status, last.error = "stopped", "Tracesift was closed during this run. The next run finishes it."
        runs.save(db, last)


def _nothing_new(db: Database, last: RunRecord | None, record: RunRecord, progress: Progress) -> bool:
    if not trajectories.count(db):
        return True
    return (
        last is not None
        and (last.status, last.filters, record.filters) == ("done", None, None)
        and (last.revision, last.memory_revision) == (record.revision, record.memory_revision)
        and (
            record.judge == "local"
            or (last.judge == record.judge and not last.not_judged + last.not_investigated)
        )
        and not _anything_stale(db, record.judge, progress)
    )


def _anything_stale(db: Database, judge: JudgeName, progress: Progress) -> bool:
    """Whether a detector, a model or a judge is not the one that made what is stored."""
    return bool(
        due(db)
        or regroupable(db, progress)
        or any(watch_lines.due(db, judge, progress))
        or outdated(db, judge, progress)
    )


@contextmanager
def _only_run(db: Database, progress: Progress) -> Iterator[None]:
    lock = db.exclusive(LOCK)
    while not lock.is_locked:
        try:
            lock.acquire(timeout=LOCK_POLL_SECONDS)
        except Timeout:
            progress.stage = "Waiting for another run"
            progress.check()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _recorded(db: Database, record: RunRecord, progress: Progress) -> Iterator[None]:
    runs.save(db, record)
    earlier_notes, usd, tokens = len(progress.notes), progress.spent_usd, progress.spent_tokens
    try:
        yield
        record.status = "done"
    except (CancelledError, KeyboardInterrupt):
        record.status = "stopped"
        raise
    except Exception as error:
        record.status = "failed"
        record.error = (
            str(error) if isinstance(error, TracesiftError) else f"Unexpected {type(error).__name__}."
        )
        raise
    finally:
        record.finished_at, record.notes = now(), progress.notes[earlier_notes:]
        record.spent_usd, record.spent_tokens = progress.spent_usd - usd, progress.spent_tokens - tokens
        runs.save(db, record)
