"""The sample that ships with Tracesift."""

from pathlib import Path

from engine.clusters.update import update_clusters
from engine.runs.imports import import_paths
from engine.runs.run import run
from engine.runtime.jobs import Progress
from store.database import Database

SAMPLE = Path(__file__).parents[2] / "sample_data" / "conversations.jsonl.gz"


def load_sample(db: Database, progress: Progress) -> None:
    """Import and analyse it, locally. Doing so again finishes whatever was left."""
    import_paths(db, [SAMPLE], progress)
    run(db, progress, "local")
    update_clusters(db, progress, "local")
