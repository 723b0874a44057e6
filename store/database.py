"""One project's file, and the few ways in which the store's modules talk to it."""

import atexit
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock

from store.errors import TracesiftError
from store.handover import Connection, SharedConnection
from store.migrations import migrate

Parameters = Sequence[Any]
SHORT_KEY_LIST = 64


class Database:
    """Safe to use from any thread, while other processes use the same file.

    Get one from `Database.at`: a process must hold just one connection to a file.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._shared = SharedConnection(path, migrate)
        self._writing = threading.Lock()
        self._thread = threading.local()

    @staticmethod
    def at(path: Path) -> "Database":
        """A new object once the project is deleted, so that nothing cached under the old one is used."""
        path = path.resolve()
        with _looking_up:
            if path in _databases and _databases[path]._shared.was_deleted():
                _databases.pop(path).close()
            if path not in _databases:
                _databases[path] = Database(path)
            return _databases[path]

    @property
    def name(self) -> str:
        return self.path.stem

    @contextmanager
    def cursor(self) -> Iterator[Connection]:
        """A cursor for one short operation. While it is open, other processes wait for the file."""
        if current := getattr(self._thread, "cursor", None):
            yield current
            return
        with self._shared.cursor() as cursor:
            self._thread.cursor = cursor
            try:
                yield cursor
            except (duckdb.FatalException, duckdb.IOException, duckdb.TransactionException) as error:
                self._shared.discard()
                raise TracesiftError(f"Cannot use {self.path}: {str(error).splitlines()[0]}") from error
            finally:
                self._thread.cursor = None

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """All or nothing, one at a time. Store calls made inside it, on this thread, are part of it."""
        if getattr(self._thread, "in_transaction", False):
            yield self._thread.cursor
            return
        with self._writing, self.cursor() as cursor:
            cursor.begin()
            self._thread.in_transaction = True
            try:
                yield cursor
                cursor.commit()
            except BaseException:
                with suppress(duckdb.Error):  # a failed commit has already rolled back
                    cursor.rollback()
                raise
            finally:
                self._thread.in_transaction = False

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads made inside it see one state of the project, whatever other threads write meanwhile."""
        if getattr(self._thread, "cursor", None):
            yield
            return
        with self.cursor() as cursor:
            cursor.begin()  # closing the cursor ends it
            yield

    def rows(self, sql: str, parameters: Parameters = ()) -> list[tuple[Any, ...]]:
        with self.cursor() as cursor:
            return cursor.execute(sql, parameters).fetchall()

    def dicts(self, sql: str, parameters: Parameters = ()) -> list[dict[str, Any]]:
        with self.cursor() as cursor:
            rows = cursor.execute(sql, parameters).fetchall()
            names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in rows]

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, parameters)]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first cell of the result, or None where there is no row."""
        return next(iter(self.column(sql, parameters)), None)

    def execute(self, sql: str, parameters: Parameters = ()) -> None:
        with self.transaction() as cursor:
            cursor.execute(sql, parameters)

    def append(self, table: str, rows: Iterable[Sequence[Any]], *, upsert: bool = False) -> None:
        """Write whole rows in bulk. `upsert` replaces rows that have the same primary key."""
        with (
            self.transaction() as cursor,
            cursor.appender(table, action="upsert" if upsert else "insert") as appender,
        ):
            appender.append_rows(rows)

    def new_keys(self, counter: str, count: int = 1) -> range:
        """Numbers that this counter never gave before. Unlike a sequence's, a crash leaves no gap."""
        with self.transaction():
            last = self.value(
                "INSERT INTO counters VALUES (?, ?) ON CONFLICT DO UPDATE SET last = last + excluded.last "
                "RETURNING last",
                [counter, count],
            )
        return range(last - count + 1, last + 1)

    def exclusive(self, activity: str) -> FileLock:
        """A lock across threads and processes, for long work that must not overlap with its like."""
        return FileLock(f"{self.path}.{activity}.lock")

    def alone(self) -> AbstractContextManager[None]:
        """For copying, replacing or removing the file: see store/backup.py."""
        return self._shared.alone()

    def close(self) -> None:
        self._shared.close()


def among(column: str, keys: Iterable[int]) -> str:
    """SQL for `column IN keys`, in a form that lets DuckDB skip the blocks that hold none of them."""
    numbers = [int(key) for key in keys]
    if not numbers:
        return "false"
    listed = ",".join(map(str, numbers))
    if len(numbers) <= SHORT_KEY_LIST:
        return f"{column} IN ({listed})"
    return (
        f"({column} BETWEEN {min(numbers)} AND {max(numbers)} "
        f"AND {column} IN (SELECT unnest('[{listed}]'::BIGINT[])))"
    )


_databases: dict[Path, Database] = {}
_looking_up = threading.Lock()


@atexit.register
def close_all() -> None:
    for database in list(_databases.values()):
        database.close()
