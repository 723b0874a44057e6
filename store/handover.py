"""Share one DuckDB file between processes by handing it over on demand.

DuckDB lets one process at a time open a file for writing. A process keeps its connection open, which
makes operations cheap, until another takes the gate file; it then finishes what it is doing and closes.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from store.errors import TracesiftError

PROBE_SECONDS = 0.05
RETRY_SECONDS = 0.01
PATIENCE_SECONDS = 600
ROW_GROUP_ROWS = 32_768  # a checkpoint compresses each table's last group again, and holds it in memory
IN_USE = ("Could not set lock", "used by another process", "file handle conflict")
CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "memory_limit": "1GB",
}

Connection = duckdb.DuckDBPyConnection


class UnreadableError(TracesiftError):
    """DuckDB cannot open the file, and waiting will not help."""


def connect(path: Path) -> Connection:
    """Open the file, or make it. With the gate taken, the process that has it open lets go."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            if not path.exists():
                _create(path)
            return _attached(path)
        except duckdb.Error as error:
            if not any(sign in str(error) for sign in IN_USE):
                raise UnreadableError(f"Cannot open {path}: {str(error).splitlines()[0]}") from error
        time.sleep(RETRY_SECONDS)
    raise TracesiftError(f"Another program keeps {path} open. Close it and try again.")


def attach(connection: Connection, path: Path, name: str) -> None:
    """Unlike `duckdb.connect`, this can set the size of row groups."""
    literal = str(path).replace("'", "''")
    connection.execute(f"ATTACH '{literal}' AS {name} (TYPE duckdb, ROW_GROUP_SIZE {ROW_GROUP_ROWS})")


def _attached(path: Path) -> Connection:
    connection = duckdb.connect(config=CONFIG | {"temp_directory": f"{path}.tmp"})
    try:
        attach(connection, path, "project")
        connection.execute("USE project")
    except BaseException:
        connection.close()
        raise
    return connection


def _create(path: Path) -> None:
    """Under another name first: a file cut off within its headers could never be opened again."""
    blank = Path(f"{path}.blank")
    blank.unlink(missing_ok=True)
    duckdb.connect(blank, config=CONFIG).close()
    blank.replace(path)


class SharedConnection:
    """This process's connection to a file. `prepare` runs each time that the file is opened."""

    def __init__(self, path: Path, prepare: Callable[[Connection], None]) -> None:
        self._path = path
        self._prepare = prepare
        self._changed = threading.Condition()
        self._connection: Connection | None = None
        self._cursors = 0
        self._closing = False
        self._watcher: threading.Thread | None = None
        self._birthmark = Path(f"{path}.born")  # outlasts a rewrite or a restore, but not a deletion
        self._born: int | None = None

    @contextmanager
    def cursor(self) -> Iterator[Connection]:
        with self._changed:
            self._changed.wait_for(lambda: not self._closing)
            cursor = (self._connection or self._open()).cursor()
            cursor.execute("USE project")
            self._cursors += 1
        try:
            yield cursor
        finally:
            cursor.close()
            with self._changed:
                self._cursors -= 1
                self._changed.notify_all()

    def close(self) -> None:
        """Release the file once open cursors are done. The next cursor opens it again."""
        with self._changed:
            watcher = self._watcher
            self._release()
        if watcher:
            watcher.join()

    def discard(self) -> None:
        """Give up a connection that DuckDB has invalidated, without waiting for it to close."""
        with self._changed:
            self._closing = self._connection is not None
            self._changed.notify_all()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Keep every thread and process from opening the file, so that it can be copied or replaced.

        Whoever has it open lets go when `connect` is called inside. Cursors cannot be used there.
        """
        with self._changed:
            self._release()
            with self._gate().acquire(poll_interval=RETRY_SECONDS):
                yield

    def was_deleted(self) -> bool:
        """Whether the project that was first opened here is gone, even if another has taken its name."""
        if self._born is None:
            return False
        try:
            return self._born != self._birthmark.stat().st_mtime_ns or not self._path.exists()
        except FileNotFoundError:
            return True

    def _gate(self) -> FileLock:
        return FileLock(f"{self._path}.gate")

    def _open(self) -> Connection:
        with self._gate().acquire(poll_interval=RETRY_SECONDS):
            if not self._birthmark.exists():
                self._birthmark.touch()
            born = self._birthmark.stat().st_mtime_ns
            connection = connect(self._path)
            self._born = self._born or born
        try:
            self._prepare(connection)
        except BaseException:
            connection.close()
            raise
        self._connection = connection
        self._watcher = threading.Thread(target=self._watch, args=[connection], daemon=True)
        self._watcher.start()
        return connection

    def _watch(self, connection: Connection) -> None:
        with self._changed:
            while True:
                self._changed.wait_for(
                    lambda: self._closing or self._connection is not connection, PROBE_SECONDS
                )
                if self._connection is not connection:
                    return
                if self._closing or self._is_wanted():
                    self._release()

    def _is_wanted(self) -> bool:
        try:
            with self._gate().acquire(timeout=0):
                return False
        except (Timeout, OSError):
            return True

    def _release(self) -> None:
        self._closing = True
        self._changed.wait_for(lambda: self._cursors == 0)
        connection, self._connection = self._connection, None
        try:
            if connection:
                connection.close()
        finally:
            self._closing = False
            self._changed.notify_all()
