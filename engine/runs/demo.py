"""The project that holds the sample, apart from anyone's own traces."""

from engine.runtime.jobs import Progress
from store import clusters, runs
from store.database import Database

DEMO_PROJECT = "demo"


def prepare_demo(db: Database, progress: Progress) -> None:
    """Load the sample, unless that is done: then nothing heavy is imported, and the app starts at once."""
    if runs.count(db) and clusters.list_clusters(db):
        return
    from engine.runs.sample import load_sample

    progress.note("Importing and analysing the sample. The first time also downloads the language models.")
    load_sample(db, progress)
