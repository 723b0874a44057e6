"""The sample that ships with Tracesift."""

from pathlib import Path

from engine.clusters.update import update_clusters
from engine.ingest.importer import import_paths
from engine.jobs import Progress
from engine.runs.run import run
from store.database import Database

SAMPLE = Path(__file__).parents[1] / "sample_data" / "conversations.jsonl.gz"


def load_sample(db: Database, progress: Progress) -> None:
    """Import and analyse it, locally. Doing so again finishes whatever was left."""
    import_paths(db, [SAMPLE], progress)
    run(db, progress, "local")
    update_clusters(db, progress, "local")
