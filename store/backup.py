"""Copying, replacing and removing a project's file while other threads and processes share it.

Each change is made in a spare file that then takes the project's place, so a crash leaves the old or the new.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import duckdb

from store.database import Database
from store.errors import TracesiftError
from store.handover import UnreadableError, attach, connect
from store.migrations import migrate

LOCK_SUFFIXES = (".lock", ".gate")


def copy_out(db: Database, out: IO[bytes]) -> None:
    """Write the whole file, with every committed write in it."""
    with db.alone(), _plain_errors("Cannot back up the project"):
        with connect(db.path) as connection:
            connection.execute("CHECKPOINT")
        with db.path.open("rb") as file:  # only now: closing it would drop a connection's lock
            shutil.copyfileobj(file, out)


def copy_in(db: Database, source: IO[bytes], *, replace: bool) -> None:
    """Make a copy the project, once it is known to open with this version."""
    with _spare(db) as spare, _plain_errors("Cannot restore the project"):
        with spare.open("wb") as file:
            shutil.copyfileobj(source, file)
        _check(spare)
        with db.alone():
            if db.path.exists():
                if not replace:
                    raise TracesiftError(f"There is already a project named {db.name!r}.")
                _continue_counters(db.path, spare)
            _swap(spare, db.path)


def rewrite(db: Database, *, emptying: str) -> None:
    """Copy the live rows to a new file, without those of one table. DuckDB keeps freed blocks as they were."""
    with _spare(db) as spare, db.alone(), _plain_errors("Cannot rewrite the project file"):
        with connect(db.path) as connection:
            connection.execute("CHECKPOINT")
            attach(connection, spare, "spare")
            connection.execute("COPY FROM DATABASE project TO spare")
            connection.execute(f"DELETE FROM spare.{emptying}")
            connection.execute("CHECKPOINT spare")
        shutil.rmtree(f"{db.path}.tmp", ignore_errors=True)  # what a killed process had spilled
        _swap(spare, db.path)


def remove(db: Database) -> None:
    """Delete the file and what lies beside it, but for the lock files, which the caller may hold."""
    with db.alone():
        with suppress(UnreadableError):
            connect(db.path).close()  # a process that kept it open would go on writing to a deleted file
        for part in db.path.parent.glob(f"{db.path.name}*"):
            if part.is_dir():
                shutil.rmtree(part)
            elif part.suffix not in LOCK_SUFFIXES:
                part.unlink()


def _check(spare: Path) -> None:
    try:
        with connect(spare) as connection:
            connection.execute("SELECT name FROM migrations")
            migrate(connection)
            connection.execute("CHECKPOINT")
    except (UnreadableError, duckdb.CatalogException) as error:
        raise TracesiftError("The backup holds no project that this Tracesift can open.") from error


def _continue_counters(old: Path, new: Path) -> None:
    """Give no key or revision twice: open pages and webhook receivers still know the old ones."""
    counters = []
    with suppress(UnreadableError, duckdb.Error), connect(old) as connection:  # damage is a reason to restore
        counters = connection.execute("FROM counters").fetchall()
        connection.execute("CHECKPOINT")
    with connect(new) as connection:
        for name, last in counters:
            connection.execute(
                "INSERT INTO counters VALUES (?, ?) ON CONFLICT DO UPDATE SET last = greatest(last, excluded.last)",
                [name, last],
            )
        connection.execute("UPDATE counters SET last = last + 1 WHERE name IN ('revision', 'memory')")
        connection.execute("CHECKPOINT")


def _swap(spare: Path, path: Path) -> None:
    with spare.open("r+b") as file:
        os.fsync(file.fileno())
    if path.exists():
        shutil.copymode(path, spare)
    _log_of(path).unlink(missing_ok=True)
    spare.replace(path)
    if os.name == "posix":  # later commits must not outlive the rename in a power cut
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)


@contextmanager
def _spare(db: Database) -> Iterator[Path]:
    spare = Path(f"{db.path}.spare")

    def clear() -> None:
        spare.unlink(missing_ok=True)
        _log_of(spare).unlink(missing_ok=True)

    with db.exclusive("spare"):
        clear()
        try:
            yield spare
        finally:
            clear()


def _log_of(path: Path) -> Path:
    return Path(f"{path}.wal")


@contextmanager
def _plain_errors(action: str) -> Iterator[None]:
    try:
        yield
    except (duckdb.Error, OSError) as error:
        raise TracesiftError(f"{action}: {str(error).splitlines()[0]}") from error
