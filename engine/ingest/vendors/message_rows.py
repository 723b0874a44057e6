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
from engine.ingest.dialects.annotations import read_feedback
from engine.ingest.dialects.messages import is_message, read_message, read_messages
from engine.ingest.dialects.usage import TIME_KEYS, TURN_KEYS
from engine.ingest.limits import MEGABYTE, RefusedError
from engine.ingest.spans import Span
from engine.ingest.values import EPOCH, SESSION_KEYS, Json, as_text, count, first, label, mapping, moment
from engine.ingest.vendors.reading import Reading
from engine.ingest.vendors.transcripts import transcript

NAME = "Chat messages"
CONVERSATION_KEYS = (
    *SESSION_KEYS,
    "conversation",
    "session",
    "thread",
    "conv_id",
    "convo_id",
    "dialog_id",
    "dialogue_id",
    "ticket_id",
    "trace_id",
    "run_id",
)
POSITION_KEYS = (*TURN_KEYS, "message_index", "index", "position", "seq", "sequence")
ABOUT_KEYS = ("metadata", "tags", "tools", "user_id")
ARGUMENT_KEYS = ("tool_args", "tool_arguments", "tool_input", "arguments", "args")
NO_CONVERSATION_ID = (
    "Messages that name no conversation were read as one. If they are several, undo the import "
    "and give each a conversation_id."
)

MessageRow = tuple[str, str, str, bytes]  # its conversation, `id` and user, and itself as a line of JSON


def message_in(record: Json) -> Json | None:
    """The record as a message, if it is one. Some logs wrap it, with its conversation and time outside."""
    if isinstance(inner := record.get("message"), dict) and "role" in inner:
        return {key: value for key, value in record.items() if key not in ("message", "type")} | inner
    return record if is_message(record) or ("content" in record and "speaker" in record) else None


def row_of(message: Json) -> MessageRow:
    has_odd_role = any(read.role == "ai" and read.tool_name for read in read_message(message))
    if has_odd_role and isinstance(message, Row):
        raise RefusedError(f"The role {message['role'][:40]!r} is not user, assistant, system or tool.")
    names = first(message, *CONVERSATION_KEYS), message.get("id"), first(message, "user_id", "userId")
    conversation, plain_id, user = map(label, names)
    return conversation, plain_id, user, orjson.dumps(message) + b"\n"


class MessageRows:
    def __init__(self, file_name: str) -> None:
        self._file_name = file_name
        self._spool: IO[bytes] = tempfile.SpooledTemporaryFile(8 * MEGABYTE)  # noqa: SIM115 - `spans` closes it
        self._offsets: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self._plain_ids: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self._users: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self.note = ""  # for the report, once `spans` has run

    def add(self, row: MessageRow) -> None:
        conversation, plain_id, user, line = row
        offset = self._spool.tell()
        self._spool.write(line)
        self._offsets[conversation].append(offset)
        if not conversation:
            self._plain_ids[plain_id].append(offset)
            self._users[user].append(offset)

    def spans(self, reading: Reading) -> Iterator[tuple[Span, int]]:
        """Each conversation and its size."""
        with self._spool:
            self._name_the_nameless()
            for conversation, offsets in self._offsets.items():
                lines = list(map(self._line_at, offsets))
                try:
                    span = self._span(conversation, list(map(orjson.loads, lines)), reading)
                except RefusedError as error:
                    reading.reject(error)
                else:
                    yield span, sum(map(len, lines))

    def _name_the_nameless(self) -> None:
        """An `id` names the conversation where messages share it. Failing that, users at least stay apart."""
        if not (nameless := self._offsets.get("")):
            return
        if "" not in self._plain_ids and len(self._plain_ids) < 0.75 * len(nameless):
            groups = self._plain_ids
        elif "" not in self._users and len(self._users) > 1:
            groups = self._users
        else:
            self.note = "" if self._file_name else NO_CONVERSATION_ID
            return
        del self._offsets[""]
        for name, offsets in groups.items():
            self._offsets[name] = array("q", sorted([*self._offsets.get(name, ()), *offsets]))

    def _line_at(self, offset: int) -> bytes:
        self._spool.seek(offset)
        return self._spool.readline()

    def _span(self, conversation: str, rows: list[Json], reading: Reading) -> Span:
        rows = _with_calls(_whole_replies(rows))
        places = _places(rows) if conversation else []
        if places:
            places, rows = map(
                list, zip(*sorted(zip(places, rows, strict=True), key=lambda p: p[0]), strict=True)
            )
        about: Json = {key: row[key] for row in rows for key in ABOUT_KEYS if row.get(key) is not None}
        about["metadata"] = mapping(about.get("metadata"))
        scores = {
            as_text(given): given for row in rows if (given := first(row, "feedback", "scores")) is not None
        }
        span = transcript(about | {"id": conversation or self._file_name}, read_messages(rows), reading)
        span.feedback = tuple(entry for given in scores.values() for entry in read_feedback(given))
        if len(places) == len(span.inputs):
            span.places = tuple(places)
        return span


def _whole_replies(rows: list[Json]) -> list[Json]:
    """Some logs give each content block of one API response a line, and repeat its usage on all of them."""
    whole: list[Json] = []
    for row in rows:
        pair = [*whole[-1:], row]
        are_blocks = all(each.get("usage") and isinstance(each.get("content"), list) for each in pair)
        if (
            whole
            and are_blocks
            and label(row.get("id")).startswith("msg_")
            and row["id"] == pair[0].get("id")
        ):
            whole[-1] = row | {"content": pair[0]["content"] + row["content"]}
        else:
            whole.append(row)
    return whole


def _with_calls(rows: list[Json]) -> list[Json]:
    """A table may give a call's name and arguments a column each, on the agent's row or on the result's."""
    spelled = {
        at: [{"name": name, "arguments": arguments, "id": row.get("tool_call_id")}]
        for at, row in enumerate(rows)
        if (arguments := first(row, *ARGUMENT_KEYS)) is not None and (name := first(row, "tool_name", "tool"))
    }
    if not spelled or any(message.calls for message in read_messages(rows)):
        return rows
    results = {at for at in spelled if any(message.role == "tool" for message in read_message(rows[at]))}
    if asking := spelled.keys() - results:
        return [row | {"tool_calls": spelled[at]} if at in asking else row for at, row in enumerate(rows)]
    with_calls = []
    for at, row in enumerate(rows):
        if at in results:
            when = {key: row[key] for key in (*POSITION_KEYS, *TIME_KEYS) if key in row}
            with_calls.append(when | {"role": "assistant", "tool_calls": spelled[at]})
        with_calls.append(row)
    return with_calls


def _places(rows: list[Json]) -> list[Any]:
    """What orders the rows: their numbers or else their times, if every row has one."""
    positions = [count(first(row, *POSITION_KEYS)) for row in rows]
    if None not in positions:
        return positions
    times = list(filter(None, (moment(first(row, *TIME_KEYS)) for row in rows)))
    return [(time - EPOCH) // timedelta(microseconds=1) for time in times] if len(times) == len(rows) else []
