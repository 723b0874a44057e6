"""Keep long work out of a project. What it read earlier could bring back what is being removed."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from filelock import Timeout

from engine.jobs import Progress
from store.database import Database

ACTIVITIES = ("run", "clusters")
TRY_SECONDS = 0.2


@contextmanager
def no_long_work(db: Database, progress: Progress) -> Iterator[None]:
    with ExitStack() as held:
        while not _take_all(db, held):
            progress.note("Waiting for the work that is going on in this project to end.")
            progress.check()
        yield


def _take_all(db: Database, held: ExitStack) -> bool:
    """All or none, so that work which takes two of them in any order cannot deadlock with this."""
    try:
        with ExitStack() as taken:
            for activity in ACTIVITIES:
                taken.enter_context(db.exclusive(activity).acquire(timeout=TRY_SECONDS))
            held.push(taken.pop_all())
    except Timeout:
        return False
    return True
