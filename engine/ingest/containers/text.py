"""Text files: JSON Lines, JSON documents or CSV."""

import codecs
import io
import itertools
import json
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

from engine.ingest import limits
from engine.ingest.containers import tables
from engine.ingest.containers.documents import DocumentReader
from engine.ingest.containers.records import Record
from engine.ingest.limits import RefusedError
from engine.ingest.values import parse_json

NOT_UNICODE = "This is not UTF-8 or UTF-16 text. If it is an export, save it as UTF-8."
LOOKAHEAD_BYTES = 4 * limits.MEGABYTE
LOOKAHEAD_LINES = 100


def records(head: bytes, stream: IO[bytes]) -> Iterator[Record]:
    encoding = json.detect_encoding(head)
    readline = stream.readline
    if encoding != "utf-8":
        wide = io.TextIOWrapper(stream, encoding, errors="surrogatepass", newline="")

        def readline(limit: int = -1, /) -> bytes:
            return wide.readline(limit).encode(errors="surrogatepass")

    ahead, pieces = _look_ahead(iter(partial(readline, LOOKAHEAD_BYTES), b""))
    filled = [piece for piece in ahead if not piece.isspace()]
    if not filled or _is_json_lines(filled):
        yield from _json_lines(pieces)
    elif filled[0].lstrip().startswith((b"{", b"[")):
        yield from DocumentReader(codecs.iterdecode(pieces, "utf-8", "surrogatepass")).records()
    else:
        yield from tables.csv_records(line.decode() for line in _whole_lines(pieces))


def _look_ahead(pieces: Iterator[bytes]) -> tuple[list[bytes], Iterator[bytes]]:
    """The first pieces, and all of them. Damage is raised only once the pieces before it have been read."""
    ahead: list[bytes] = []
    size = 0
    try:
        while len(ahead) < LOOKAHEAD_LINES and size < LOOKAHEAD_BYTES and (piece := next(pieces, b"")):
            ahead.append(piece)
            size += len(piece)
    except EOFError as error:
        pieces = _raising(error)
    return ahead, itertools.chain(ahead, pieces)


def _raising(error: Exception) -> Iterator[bytes]:
    yield from ()
    raise error


def _is_json_lines(lines: list[bytes]) -> bool:
    """A first line that is damaged, or is a log's banner, does not decide it."""
    if lines[0].strip() in (b"[", b"{") or (len(lines) == 1 and lines[0].lstrip().startswith(b"[")):
        return False
    if lines[0].lstrip().startswith(b"[") and lines[0].rstrip().endswith(b","):
        return False
    whole = [line for line in lines if len(line) < LOOKAHEAD_BYTES]
    for line in whole[:1] + [line for line in whole[1:] if line.startswith((b"{", b"["))]:
        try:
            return isinstance(parse_json(line), dict | list)
        except ValueError:
            continue
    return False


def _whole_lines(pieces: Iterable[bytes]) -> Iterator[bytes]:
    begun: list[bytes] = []
    for piece in pieces:
        if len(piece) >= LOOKAHEAD_BYTES and not piece.endswith(b"\n"):
            begun.append(piece)
            if len(begun) * LOOKAHEAD_BYTES >= limits.RECORD_BYTES:
                raise limits.too_large()
        elif begun:
            yield b"".join([*begun, piece])
            begun = []
        else:
            yield piece
    if begun:
        yield b"".join(begun)


def _json_lines(pieces: Iterator[bytes]) -> Iterator[Record]:
    lines = _whole_lines(pieces)
    for number in itertools.count(1):
        try:
            line = next(lines, None)
        except RefusedError as error:
            if str(error) != str(limits.too_large()):
                raise
            yield Record(None, number, 0, str(error))
            next((piece for piece in pieces if piece.endswith(b"\n")), None)
            lines = _whole_lines(pieces)
            continue
        if line is None:
            return
        if not line.isspace():
            yield Record(line, number, len(line), unparsed=True)


def parsed_line(record: Record) -> Iterator[Record]:
    line, number = record.value, record.line
    try:
        yield Record(parse_json(line), number, len(line))
    except UnicodeError:
        yield Record(None, number, len(line), NOT_UNICODE)
    except RefusedError as error:
        yield Record(None, number, len(line), str(error))
    except ValueError as error:
        if getattr(error, "msg", "") == "Extra data" and line.lstrip().startswith((b"{", b"[")):
            # Files that were joined, where the first had no final line break.
            yield from DocumentReader(iter([line.decode(errors="surrogatepass")]), number).records()
        else:
            ending = "" if line.endswith(b"\n") else " The file may have been cut off."
            yield Record(None, number, len(line), f"Not valid JSON: {getattr(error, 'msg', error)}.{ending}")
