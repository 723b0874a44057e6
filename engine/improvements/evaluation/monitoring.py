"""The hook that every import ends with. It loads nothing heavy unless an evaluator is enabled."""

from engine.jobs import Progress
from store.database import Database
from store.monitoring import any_enabled


def score_new(db: Database, progress: Progress) -> None:
    """Run the enabled evaluators on what arrived since, and add their hits to their issues."""
    if any_enabled(db):
        from engine.improvements.evaluation.scoring import score_arrivals

        score_arrivals(db, progress)
