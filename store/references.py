"""Everything that points at a trajectory, found by column name so that no table can be forgotten.

A column named `trajectory` holds the key of the trajectory that its row belongs to. One named
`trajectories` lists the keys of all that its row quotes.
"""

from collections.abc import Sequence

from store.database import Database, among


def remove_trajectories(db: Database, keys: Sequence[int]) -> None:
    """Delete the trajectories, and every row that belongs to one or quotes one."""
    if not keys:
        return
    with db.transaction():
        for table in _tables_with(db, "trajectory"):
            db.execute(f"DELETE FROM {table} WHERE {among('trajectory', keys)}")
        for table in _tables_with(db, "trajectories"):
            db.execute(
                f"DELETE FROM {table} WHERE rowid IN (SELECT holder FROM "
                f"(SELECT rowid AS holder, unnest(trajectories) AS quoted FROM {table}) "
                f"WHERE {among('quoted', keys)})"
            )
        db.execute(f"DELETE FROM trajectories WHERE {among('key', keys)}")
        db.new_keys("revision")


def _tables_with(db: Database, column: str) -> list[str]:
    return db.column(
        "SELECT table_name FROM duckdb_columns() JOIN duckdb_tables() USING (table_oid, table_name) "
        "WHERE column_name = ? ORDER BY table_name",
        [column],
    )
