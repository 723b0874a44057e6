"""The schema, as numbered SQL files that each run once, in order. A released file is never edited."""

from pathlib import Path

import duckdb

from store.errors import TracesiftError

FOLDER = Path(__file__).parent


def migrate(connection: duckdb.DuckDBPyConnection) -> None:
    """Apply what is missing, all or nothing. A file from a newer version is refused before any write."""
    known = {path.stem: path for path in sorted(FOLDER.glob("*.sql"))}
    applied = _applied(connection)
    if applied - known.keys():
        connection.execute("PRAGMA disable_checkpoint_on_shutdown")
        raise TracesiftError("This project was saved by a newer Tracesift. Upgrade Tracesift to open it.")
    if not (missing := [name for name in known if name not in applied]):
        return
    try:
        connection.begin()
        connection.execute("CREATE TABLE IF NOT EXISTS migrations (name VARCHAR PRIMARY KEY)")
        for name in missing:
            connection.execute(known[name].read_text(encoding="utf-8"))
            connection.execute("INSERT INTO migrations VALUES (?)", [name])
        connection.commit()
    except duckdb.Error as error:
        raise TracesiftError(f"Cannot prepare the project file: {str(error).splitlines()[0]}") from error


def _applied(connection: duckdb.DuckDBPyConnection) -> set[str]:
    try:
        return {name for (name,) in connection.execute("SELECT name FROM migrations").fetchall()}
    except duckdb.CatalogException:
        return set()
