"""Folders and archives as the plain files in them, and a file as its records."""

import bz2
import gzip
import io
import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from engine.ingest import limits
from engine.ingest.containers import protobuf, tables, text
from engine.ingest.containers.records import Record
from engine.ingest.limits import RefusedError
from engine.runtime.projects import is_project_file
from store.errors import TracesiftError

HEAD_BYTES = 4096
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}

File = tuple[str, Iterator[Record]]


def find_files(paths: Sequence[Path]) -> list[Path]:
    found: list[Path] = []
    for path in map(Path, paths):
        if not path.exists():
            raise TracesiftError(f"There is no file or folder {path}.")
        if is_project_file(path):
            raise TracesiftError(f"{path} belongs to a Tracesift project, and is no trace export.")
        if not path.is_dir():
            found.append(path)
        elif inside := [
            p
            for p in path.rglob("*")
            if p.is_file() and not is_project_file(p) and not _is_hidden(p.relative_to(path).parts)
        ]:
            found += sorted(inside)
        else:
            raise TracesiftError(f"The folder {path} has no files in it.")
    return list(dict.fromkeys(found))


def files_at(path: Path) -> Iterator[File]:
    try:
        with path.open("rb") as stream:
            yield from files_in(str(path), stream)
    except OSError as error:
        yield str(path), _refusal(error)


def files_in(name: str, stream: IO[bytes]) -> Iterator[File]:
    """Each plain file's name and records. Read a file's records before asking for the next file."""
    return _unpack(name, stream, _Expansion(), 0)


@dataclass
class _Expansion:
    """How many bytes were read from one file, and how many came out of it."""

    packed: int = 0
    unpacked: int = 0

    def add(self, size: int, depth: int) -> None:
        if not depth:
            self.packed += size
            return
        self.unpacked += size
        if self.unpacked > limits.EXPANSION_ALLOWANCE + self.packed * limits.EXPANSION_RATIO:
            raise RefusedError(
                f"The archive expands to more than the limit of {limits.EXPANSION_RATIO} times its size. "
                "If it is a real export, unpack it first."
            )


class _Metered(io.RawIOBase):
    def __init__(self, head: bytes, source: IO[bytes], expansion: _Expansion, depth: int) -> None:
        self._head, self._source, self._expansion, self._depth = head, source, expansion, depth
        self._read = _read_some(source)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._head and not self._depth and isinstance(self._source, io.BufferedReader):
            self._expansion.add(size := self._source.readinto1(buffer), 0)  # spares a large file one copy
            return size
        chunk, self._head = self._head[: len(buffer)] or self._read(len(buffer)), self._head[len(buffer) :]
        self._expansion.add(len(chunk), self._depth)
        buffer[: len(chunk)] = chunk
        return len(chunk)


def _read_some(source: IO[bytes]) -> Callable[[int], bytes]:
    """Unlike `read`, it gives what comes before any damage, and raises only the next time."""
    return getattr(source, "read1", source.read)


def _unpack(name: str, source: IO[bytes], expansion: _Expansion, depth: int) -> Iterator[File]:
    try:
        if depth > limits.ARCHIVE_NESTING:
            raise RefusedError(f"Archives are nested more deeply than the limit of {limits.ARCHIVE_NESTING}.")
        head = (_read_some(source) if depth else source.read)(HEAD_BYTES)
        stream = io.BufferedReader(_Metered(head, source, expansion, depth), limits.MEGABYTE)
        if opener := next((how for magic, how in COMPRESSIONS.items() if head.startswith(magic)), None):
            yield from _unpack(name, opener(stream), expansion, depth + 1)
        elif head.startswith(b"PK\x03\x04"):
            yield from _zip_members(name, stream, expansion, depth + 1)
        elif head[257:262] == b"ustar" and b"\0" in head[:257]:
            yield from _tar_members(name, stream, expansion, depth + 1)
        else:
            yield name, _records(head, stream)
    except (ValueError, NotImplementedError, *DAMAGE) as error:
        yield name, _refusal(error)


def _zip_members(name: str, stream: IO[bytes], expansion: _Expansion, depth: int) -> Iterator[File]:
    with _seekable(stream) as copy, zipfile.ZipFile(copy) as archive:
        members = sorted(archive.infolist(), key=lambda member: member.filename)
        if len(members) > limits.ARCHIVE_FILES:
            raise RefusedError(f"The archive holds more than the limit of {limits.ARCHIVE_FILES:,} files.")
        if "[Content_Types].xml" in archive.namelist():
            raise RefusedError("This is an Office document. Save the sheet as CSV UTF-8 and import that.")
        if any(member.flag_bits & 1 for member in members):
            raise RefusedError("The archive needs a password. Unpack it first.")
        _Expansion(expansion.packed).add(sum(member.file_size for member in members), depth)
        for member in members:
            if not member.is_dir() and not _is_hidden(PurePosixPath(member.filename).parts):
                with archive.open(member) as inner:
                    yield from _unpack(f"{name}/{member.filename}", inner, expansion, depth)


def _tar_members(name: str, stream: IO[bytes], expansion: _Expansion, depth: int) -> Iterator[File]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            wanted = member.isfile() and not _is_hidden(PurePosixPath(member.name).parts)
            if wanted and (inner := archive.extractfile(member)):
                yield from _unpack(f"{name}/{member.name}", inner, expansion, depth)


def _records(head: bytes, stream: IO[bytes]) -> Iterator[Record]:
    try:
        if head.startswith(b"PAR1"):
            with _seekable(stream) as copy:
                yield from tables.parquet_records(copy)
        elif protobuf.could_be(head):
            yield from protobuf.records(stream)
        else:
            yield from text.records(head, stream)
    except (ValueError, *DAMAGE) as error:
        yield from _refusal(error)


@contextmanager
def _seekable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


def _refusal(error: Exception) -> Iterator[Record]:
    if isinstance(error, UnicodeError):
        reason = text.NOT_UNICODE
    elif isinstance(error, RefusedError):
        reason = str(error)
    else:
        reason = f"The file cannot be read to its end: {getattr(error, 'strerror', None) or error}."
    return iter([Record(None, 0, 0, reason)])


def _is_hidden(parts: Sequence[str]) -> bool:
    return any(part.startswith((".", "__MACOSX")) and part != ".." for part in parts)
