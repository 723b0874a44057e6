"""Conversations in which nothing is known to have gone wrong."""

from collections.abc import Sequence

from store.database import Database
from store.filters import NEGATIVE_BELOW


def most_like(db: Database, trajectory: int, words: Sequence[str], tool: str | None) -> int | None:
    """One that calls the tool if any does, then by shared tools and by those words in its request."""
    shared_words = " + ".join(["0", *["contains(lowered, ?)::INTEGER"] * len(words)])
    key: int | None = db.value(
        f"""WITH failing AS (SELECT tools AS used FROM trajectories WHERE key = ?),
        healthy AS (
            SELECT key, tools, lower(request) AS lowered FROM trajectories
            WHERE error_count = 0
            AND key NOT IN (SELECT trajectory FROM findings)
            AND key NOT IN (SELECT trajectory FROM sightings)
            AND key NOT IN (SELECT trajectory FROM ratings WHERE rating < {NEGATIVE_BELOW})
        ),
        scored AS (
            SELECT key, coalesce(list_contains(tools, ?::VARCHAR), false) AS calls_it,
                   2 * len(list_intersect(tools, used)) / greatest(len(tools) + len(used), 1)
                   + 2 * ({shared_words}) / {max(len(words), 1)} AS likeness
            FROM healthy, failing
        )
        SELECT key FROM scored WHERE likeness > 0 ORDER BY calls_it DESC, likeness DESC, key DESC LIMIT 1""",
        [trajectory, tool, *words],
    )
    return key
