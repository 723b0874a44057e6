"""The local judge's index, one row for each trajectory, and the little else that it reads."""

from collections.abc import Sequence

from store.database import Database, among


def sample_dialogue(db: Database, count: int) -> list[str]:
    """The start of what was said in each of `count` conversations, the same ones each time."""
    keys = db.column("SELECT key FROM trajectories ORDER BY hash(key) LIMIT ?", [count])
    return db.column(
        "SELECT string_agg(left(text, 300), ' ' ORDER BY position) FROM turns "
        f"WHERE {among('trajectory', keys)} AND role IN ('human', 'ai') AND position < 12 GROUP BY trajectory"
    )


def digests(db: Database) -> dict[int, str]:
    return dict(db.rows("SELECT key, digest FROM trajectories ORDER BY key"))


def unindexed(db: Database, method: str) -> list[int]:
    """Keys of the trajectories that are new or changed since they were indexed by this method."""
    return db.column(
        "SELECT key FROM trajectories ANTI JOIN search_index ON trajectory = key "
        "AND search_index.digest = trajectories.digest AND method = ? ORDER BY key",
        [method],
    )


def save(db: Database, method: str, rows: Sequence[tuple[int, str, bytes]]) -> None:
    """Store (key, digest, statements) rows, except for trajectories that were deleted meanwhile."""
    keys = [key for key, _, _ in rows]
    with db.transaction():
        present = set(db.column(f"SELECT key FROM trajectories WHERE {among('key', keys)}"))
        db.execute(f"DELETE FROM search_index WHERE {among('trajectory', keys)}")
        db.append(
            "search_index", ((key, digest, method, data) for key, digest, data in rows if key in present)
        )


def load(db: Database, method: str, keys: Sequence[int]) -> list[tuple[int, str, bytes]]:
    return db.rows(
        f"SELECT trajectory, digest, statements FROM search_index WHERE {among('trajectory', keys)} AND method = ?",
        [method],
    )


def turn_texts(db: Database, places: Sequence[tuple[int, int]]) -> dict[tuple[int, int], tuple[str, str]]:
    """The text and the thinking of each (trajectory key, turn key) that is still there."""
    rows = db.rows(
        f"SELECT trajectory, key, text, thinking FROM turns WHERE {among('trajectory', {p[0] for p in places})} "
        "AND (trajectory, key) IN (SELECT (unnest(?::BIGINT[]), unnest(?::INTEGER[])))",
        [[place[0] for place in places], [place[1] for place in places]],
    )
    return {(trajectory, key): (text, thinking) for trajectory, key, text, thinking in rows}
