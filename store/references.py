"""Everything that points at a trajectory, found by column name so that no table can be forgotten.

A column named `trajectory` holds the key of the trajectory that its row belongs to. One named
`trajectories` lists the keys of all that its row quotes.
"""

from collections.abc import Mapping, Sequence

from store.database import Database, among

# Rebuilt with the trajectory. So is any table with a `digest`, whose rows describe one version of it.
_OWN_TABLES = ("turns", "ledger")
_TURN_LISTS = ("turns", "failing")
_SINGLE_TURNS = ("input_end",)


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


def repoint(db: Database, old: int, new: int, turn_keys: Mapping[int, int]) -> None:
    """Two trajectories turned out to be one: make what refers to the old one refer to the new one."""
    pairs = ", ".join(f"{int(was)}: {int(key)}" for was, key in turn_keys.items())
    moves = f"(MAP {{{pairs}}})"
    columns: dict[str, list[str]] = dict(
        db.rows(
            "SELECT table_name, list(column_name) FROM duckdb_columns() JOIN duckdb_tables() "
            "USING (table_oid, table_name) GROUP BY table_name"
        )
    )
    with db.transaction():
        db.execute("DELETE FROM feedback WHERE trajectory = ? AND source = 'import'", [old])
        db.execute(  # a queue lists a conversation once
            "DELETE FROM queue_items WHERE (queue, trajectory) IN (SELECT (queue, "
            "arg_min(trajectory, (reviewed_at IS NOT NULL, -place))) FROM queue_items "
            "WHERE trajectory IN (?, ?) GROUP BY queue HAVING count(DISTINCT trajectory) = 2)",
            [old, new],
        )
        for table, names in columns.items():
            if "trajectories" in names:
                db.execute(
                    f"UPDATE {table} SET trajectories = [if(k = $1, $2, k) FOR k IN trajectories] "
                    "WHERE list_contains(trajectories, $1)",
                    [old, new],
                )
            if "trajectory" in names and "digest" not in names and table not in _OWN_TABLES:
                changes = ["trajectory = $2"]
                changes += [f"{n} = {moves}[{n}]" for n in names if n in _SINGLE_TURNS]
                changes += [
                    f"{n} = [{moves}[k] FOR k IN {n} IF {moves}[k] IS NOT NULL]"
                    for n in names
                    if n in _TURN_LISTS
                ]
                db.execute(f"UPDATE {table} SET {', '.join(changes)} WHERE trajectory = $1", [old, new])


def _tables_with(db: Database, column: str) -> list[str]:
    return db.column(
        "SELECT table_name FROM duckdb_columns() JOIN duckdb_tables() USING (table_oid, table_name) "
        "WHERE column_name = ? ORDER BY table_name",
        [column],
    )
