"""The values that filters can take in a project, commonest first."""

from typing import Literal

from store.database import Database

MOST_VALUES = 200


def values(db: Database, column: Literal["tags", "tools", "models"]) -> list[str]:
    return db.column(
        f"SELECT value FROM (SELECT unnest({column}) AS value FROM trajectories) "
        f"GROUP BY value ORDER BY count(*) DESC, value LIMIT {MOST_VALUES}"
    )


def metadata_pairs(db: Database) -> list[str]:
    """KEY=VALUE for the short, plain values of the latest conversations."""
    return db.column(
        f"""
        SELECT entry.key || '=' || (entry.value ->> '$') AS pair
        FROM (SELECT metadata FROM trajectories WHERE key > (SELECT max(key) - 5000 FROM trajectories)),
             json_each(metadata) AS entry
        WHERE entry.type NOT IN ('OBJECT', 'ARRAY', 'NULL') AND length(entry.value) <= 80
        GROUP BY pair ORDER BY count(*) DESC, pair LIMIT {MOST_VALUES}
        """
    )
