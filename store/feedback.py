"""Feedback that reviewers give inside Tracesift. Imported feedback is saved with its trajectory."""

from store.database import Database
from store.records.trajectory import Feedback


def set_review(db: Database, trajectory: int, key: str, feedback: Feedback | None) -> None:
    """Replace or clear the review under that key. The trajectory counts as changed for the next run."""
    with db.transaction():
        db.execute(
            "DELETE FROM feedback WHERE trajectory = ? AND key = ? AND source = 'review'", [trajectory, key]
        )
        if feedback:
            db.append("feedback", [(trajectory, key, feedback.score, feedback.comment, "review")])
        db.execute(
            "UPDATE trajectories SET revision = ? WHERE key = ?", [db.new_keys("revision")[0], trajectory]
        )
