"""Keep long work out of a project. What it read earlier could bring back what is being removed."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from filelock import Timeout

from engine.runtime.jobs import Progress, running_jobs
from store.database import Database
from store.errors import TracesiftError

ACTIVITIES = ("run", "clusters")
TRY_SECONDS = 0.2


@contextmanager
def no_long_work(db: Database, progress: Progress, *others: str) -> Iterator[None]:
    """`others` are further activities to keep out."""
    with ExitStack() as held:
        while not _take_all(db, [*ACTIVITIES, *others], held):
            progress.note("Waiting for the work that is going on in this project to end.")
            progress.check()
        yield


@contextmanager
def idle(db: Database) -> Iterator[None]:
    """Like `no_long_work`, for all kinds of it, and it refuses in place of waiting: a watch never ends."""
    with ExitStack() as held:
        if running_jobs(db) or not _take_all(db, [*ACTIVITIES, "import", "pull", "watch"], held):
            raise TracesiftError("Work is still running in this project. Stop it first.")
        yield


def _take_all(db: Database, activities: list[str], held: ExitStack) -> bool:
    """All or none, so that work which takes two of them in any order cannot deadlock with this."""
    try:
        with ExitStack() as taken:
            for activity in activities:
                taken.enter_context(db.exclusive(activity).acquire(timeout=TRY_SECONDS))
            held.push(taken.pop_all())
    except Timeout:
        return False
    return True
