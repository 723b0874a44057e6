"""What the local judge reads of a project."""

from store.database import Database, among


def sample_dialogue(db: Database, count: int) -> list[str]:
    """The start of what was said in each of `count` conversations, the same ones each time."""
    keys = db.column("SELECT key FROM trajectories ORDER BY hash(key) LIMIT ?", [count])
    return db.column(
        "SELECT string_agg(left(text, 300), ' ' ORDER BY position) FROM turns "
        f"WHERE {among('trajectory', keys)} AND role IN ('human', 'ai') AND position < 12 GROUP BY trajectory"
    )
