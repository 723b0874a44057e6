"""JSON that is not one value a line: an array, an indented document, or several in a row.

A document of any size is read in bounded memory. One that is too large to hold is given out as several
smaller documents of the same shape, each with a part of its long list.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from engine.ingest import limits
from engine.ingest.containers.records import Record
from engine.ingest.limits import RefusedError
from engine.ingest.values import parse_json

WINDOW_CHARS = 4 * limits.MEGABYTE
# The lists whose items mean the same when they are apart. A conversation's messages do not.
DIVISIBLE = frozenset(
    {
        *("resourceSpans", "scopeSpans", "instrumentationLibrarySpans", "batches", "spans", "observations"),
        *("resourceLogs", "scopeLogs", "logRecords", "resource_spans", "scope_spans", "post", "patch"),
        *("data", "runs", "traces", "items", "results", "records", "rows", "sessions"),
    }
)

_SPACE = re.compile(r"[\s\ufeff]*")
_NEXT_RECORD = re.compile(r"\n(?=\{)")
_scan = json.JSONDecoder(strict=False).raw_decode


class _BrokenError(Exception):
    pass


class _LongError(Exception):
    """The value does not end within the window."""


class DocumentReader:
    def __init__(self, chunks: Iterator[str], line: int = 1) -> None:
        self._chunks = chunks
        self._text, self._at, self._line = "", 0, line
        self._exhausted = False

    def records(self) -> Iterator[Record]:
        while opening := self._peek():
            try:
                yield from self._items(top=True) if opening == "[" else self._pieces()
            except (_BrokenError, RefusedError) as error:
                yield Record(None, self._line, 0, str(error))
                if not self._skip_to_next_record():
                    return

    def _items(self, top: bool = False) -> Iterator[Record]:
        self._take("[")
        while self._peek() != "]":
            for record in self._pieces():
                record.listed = top
                yield record
            if self._peek() != "]":
                self._take(",")
        self._take("]")

    def _pieces(self) -> Iterator[Record]:
        is_object = self._peek() == "{"
        try:
            yield self._value(WINDOW_CHARS if is_object else limits.RECORD_BYTES)
        except _LongError:
            yield from self._divided_object()

    def _divided_object(self) -> Iterator[Record]:
        line, size = self._line, 0
        shell: dict[str, Any] = {}
        held: Record | None = None  # the last piece waits for the members that follow its list
        self._take("{")
        while self._peek() != "}":
            key = str(self._value(limits.RECORD_BYTES).value)
            self._take(":")
            if key in DIVISIBLE and self._peek() == "[" and self._is_long():
                for item in self._items():
                    if held:
                        yield Record(shell | held.value, held.line, held.size)
                    held = Record({key: [item.value]}, item.line, item.size)
            else:
                member = self._value(limits.RECORD_BYTES - size)
                shell[key], size = member.value, size + member.size
            if self._peek() != "}":
                self._take(",")
        self._take("}")
        yield Record(shell | held.value, held.line, held.size + size) if held else Record(shell, line, size)

    def _is_long(self) -> bool:
        try:
            self._end_of_value(WINDOW_CHARS)
        except _LongError:
            return True
        return False

    def _value(self, most: int) -> Record:
        self._peek()
        end = self._end_of_value(most)
        source, line = self._text[self._at : end], self._line
        try:
            value = parse_json(source)
        except ValueError as error:
            raise _BrokenError(f"Not valid JSON: {getattr(error, 'msg', error)}.") from None
        self._move(end)
        return Record(value, line, len(source))

    def _end_of_value(self, most: int) -> int:
        while True:
            ahead = len(self._text) - self._at
            try:
                end: int = _scan(self._text, self._at)[1]
                if end < len(self._text) or self._exhausted:
                    return end
            except RecursionError:
                raise limits.too_deep() from None
            except json.JSONDecodeError as error:
                ran_out = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 16
                if not ran_out or (self._exhausted and ahead < WINDOW_CHARS):
                    line = self._line + self._text.count("\n", self._at, error.pos)
                    cause = "the file is cut off" if ran_out else f"{error.msg} on line {line:,}"
                    raise _BrokenError(f"Not valid JSON: {cause}.") from None
            except ValueError as error:
                raise _BrokenError("Not valid JSON: a number is too long.") from error
            if most == WINDOW_CHARS and (ahead >= most or self._exhausted):
                raise _LongError
            if ahead >= most:
                raise limits.too_large()
            if self._exhausted:
                raise _BrokenError("Not valid JSON: the file is cut off.")
            self._fill(min(most, max(2 * ahead, WINDOW_CHARS)))

    def _fill(self, wanted: int) -> None:
        parts = [self._text[self._at :]]
        size = len(parts[0])
        while size < wanted and not self._exhausted:
            parts.append(next(self._chunks, ""))
            size += len(parts[-1])
            self._exhausted = not parts[-1]
        self._text, self._at = "".join(parts), 0

    def _peek(self) -> str:
        while True:
            if space := _SPACE.match(self._text, self._at):
                self._move(space.end())
            if self._at < len(self._text) or self._exhausted:
                return self._text[self._at : self._at + 1]
            self._fill(WINDOW_CHARS)

    def _take(self, expected: str) -> None:
        if (found := self._peek()) != expected:
            cause = f"{expected!r} is missing on line {self._line:,}" if found else "the file is cut off"
            raise _BrokenError(f"Not valid JSON: {cause}.")
        self._at += 1

    def _move(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _skip_to_next_record(self) -> bool:
        while not (found := _NEXT_RECORD.search(self._text, self._at)):
            if self._exhausted:
                return False
            self._move(max(self._at, len(self._text) - 1))
            self._fill(WINDOW_CHARS)
        self._move(found.end())
        return True
