"""One message a record: a CSV with a row for each, a log with a line for each, or a bare array of them.

A conversation's messages may be anywhere in the file, so they wait on disk until it has all been read.
"""

import tempfile
from array import array
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from typing import IO, Any

import orjson

from engine.ingest.containers.tables import Row
from engine.ingest.dialects.messages import is_message, read_message, read_messages
from engine.ingest.dialects.usage import TIME_KEYS
from engine.ingest.limits import MEGABYTE, RefusedError
from engine.ingest.spans import Span
from engine.ingest.values import EPOCH, SESSION_KEYS, Json, count, first, label, mapping, moment
from engine.ingest.vendors.reading import Reading
from engine.ingest.vendors.transcripts import transcript

NAME = "Chat messages"
CONVERSATION_KEYS = (
    *SESSION_KEYS,
    "conversation",
    "session",
    "thread",
    "conv_id",
    "dialogue_id",
    "ticket_id",
    "trace_id",
    "run_id",
)
POSITION_KEYS = ("turn", "turn_index", "turn_number", "message_index", "index", "position", "seq", "sequence")
ABOUT_KEYS = ("metadata", "tags", "feedback", "scores", "tools", "user_id")

MessageRow = tuple[str, str, bytes]  # its conversation, its `id`, and itself as a line of JSON


def message_in(record: Json) -> Json | None:
    """The record as a message, if it is one. Some logs wrap it, with its conversation and time outside."""
    if isinstance(inner := record.get("message"), dict) and "role" in inner:
        return {key: value for key, value in record.items() if key not in ("message", "type")} | inner
    return record if is_message(record) or ("content" in record and "speaker" in record) else None


def row_of(message: Json) -> MessageRow:
    has_odd_role = any(read.role == "ai" and read.tool_name for read in read_message(message))
    if has_odd_role and isinstance(message, Row):
        raise RefusedError(f"The role {message['role'][:40]!r} is not user, assistant, system or tool.")
    return label(first(message, *CONVERSATION_KEYS)), label(message.get("id")), orjson.dumps(message) + b"\n"


class MessageRows:
    def __init__(self, file_name: str) -> None:
        self._file_name = file_name
        self._spool: IO[bytes] = tempfile.SpooledTemporaryFile(8 * MEGABYTE)  # noqa: SIM115 - `spans` closes it
        self._offsets: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self._plain_ids: dict[str, array[int]] = defaultdict(lambda: array("q"))

    def add(self, row: MessageRow) -> None:
        conversation, plain_id, line = row
        offset = self._spool.tell()
        self._spool.write(line)
        self._offsets[conversation].append(offset)
        if not conversation:
            self._plain_ids[plain_id].append(offset)

    def spans(self, reading: Reading) -> Iterator[tuple[Span, int]]:
        """Each conversation and its size."""
        with self._spool:
            # An `id` names the conversation where messages share it, and otherwise only the message.
            if "" not in self._plain_ids and len(self._plain_ids) < 0.75 * len(self._offsets.get("", ())):
                del self._offsets[""]
                self._offsets |= self._plain_ids
            for conversation, offsets in self._offsets.items():
                lines = list(map(self._line_at, offsets))
                try:
                    span = self._span(conversation, list(map(orjson.loads, lines)), reading)
                except RefusedError as error:
                    reading.reject(error)
                else:
                    yield span, sum(map(len, lines))

    def _line_at(self, offset: int) -> bytes:
        self._spool.seek(offset)
        return self._spool.readline()

    def _span(self, conversation: str, rows: list[Json], reading: Reading) -> Span:
        places = _places(rows) if conversation else []
        if places:
            places, rows = map(
                list, zip(*sorted(zip(places, rows, strict=True), key=lambda p: p[0]), strict=True)
            )
        about: Json = {key: row[key] for row in rows for key in ABOUT_KEYS if row.get(key) is not None}
        about["metadata"] = mapping(about.get("metadata"))
        span = transcript(about | {"id": conversation or self._file_name}, read_messages(rows), reading)
        if len(places) == len(span.inputs):
            span.places = tuple(places)
        return span


def _places(rows: list[Json]) -> list[Any]:
    """What orders the rows: their numbers or else their times, if every row has one."""
    positions = [count(first(row, *POSITION_KEYS)) for row in rows]
    if None not in positions:
        return positions
    times = list(filter(None, (moment(first(row, *TIME_KEYS)) for row in rows)))
    return [(time - EPOCH) // timedelta(microseconds=1) for time in times] if len(times) == len(rows) else []
