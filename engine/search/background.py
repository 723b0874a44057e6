"""Searches as jobs, for the app: each has its own, so that two tabs never disturb each other."""

import importlib
import itertools
import time

from engine.runtime.jobs import Job, Progress, find_job, forget_job, start_job
from engine.search.results import Results
from engine.search.search import run_search
from store import trajectories
from store.database import Database
from store.records.search import Search

REMEMBERED = 8
FIRST_MATCH_WAIT_SECONDS = 1.0
WARM_UP_JOB = "preparing search"

_names: dict[tuple[Database, str], str] = {}
_numbers = itertools.count(1)


def job_name(db: Database, search: Search) -> str:
    """Empty where this process has not started the search lately."""
    return _names.get((db, search.model_dump_json()), "")


def start_search(db: Database, search: Search) -> None:
    """Returns at the first match or after a moment, so that the next drawing of the page can show it."""
    name = _names.pop((db, search.model_dump_json()), None) or f"search {next(_numbers)}"
    _names[db, search.model_dump_json()] = name
    job = start_job(db, name, lambda progress: _run(db, search, progress))
    for (owner, asked), old_name in list(_names.items())[:-REMEMBERED]:
        if not (old := find_job(owner, old_name)) or not old.running:
            forget_job(owner, old_name)
            _names.pop((owner, asked), None)
    deadline = time.monotonic() + FIRST_MATCH_WAIT_SECONDS
    while job.running and time.monotonic() < deadline and not _has_match(job):
        job.wait(0.02)


def abandon(db: Database, name: str) -> None:
    """Stop a search that nobody is waiting for, and leave no error behind."""
    if (job := find_job(db, name)) and job.running:
        job.cancel()
        forget_job(db, name)


def warm_up(db: Database) -> None:
    """Get the local judge's index and models ready, once for each state of the project."""
    job, revision = find_job(db, WARM_UP_JOB), trajectories.latest_revision(db)

    def work(progress: Progress) -> int:
        from engine.judges.local.warm_up import prepare

        prepare(db, progress)
        importlib.import_module("engine.search.groups")  # slow to import, and needed with the first results
        return revision

    if job is None or job.result not in (None, revision):
        start_job(db, WARM_UP_JOB, work)


def _run(db: Database, search: Search, progress: Progress) -> Results:
    try:
        return run_search(db, search, progress)
    finally:
        if search.judge != "local":
            progress.notes.clear()  # its estimate is out of date now


def _has_match(job: Job[Results]) -> bool:
    results: Results | None = job.progress.partial
    return results is not None and any(v.outcome == "match" for v in list(results.verdicts.values()))
