"""A file's records as spans: finds each record's vendor, and notes what it met."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from msgspec import Struct

from engine.ingest.containers.records import Record
from engine.ingest.containers.tables import Row
from engine.ingest.containers.text import parsed_line
from engine.ingest.dialects.messages import is_message
from engine.ingest.limits import RefusedError
from engine.ingest.spans import Span
from engine.ingest.values import SESSION_KEYS, Json, first
from engine.ingest.vendors import (
    cells,
    jaeger,
    langfuse,
    langsmith,
    message_rows,
    mlflow,
    model_calls,
    openai_agents,
    otlp,
    span_dumps,
    swe_agent,
    transcripts,
)
from engine.ingest.vendors.reading import MALFORMED, Reading, Vendor
from store.records.imports import Rejection

# The first that matches reads the record, so the most particular come first.
VENDORS: tuple[Vendor, ...] = (
    *(langsmith, otlp, openai_agents, jaeger, mlflow, langfuse, span_dumps),
    *(model_calls, transcripts, swe_agent),
)
LIST_KEYS = (
    "data",
    "runs",
    "spans",
    "traces",
    "conversations",
    "sessions",
    "items",
    "results",
    "records",
    "rows",
)
LISTED_REJECTIONS = 100

_SAVED_CHAT = re.compile(r"(.+?)(?:\.traj|\.json)+(?:\.gz)?", re.I)


class Contents(Struct):
    """What a part of a file held, beside its spans."""

    file_name: str
    ends_file: bool
    records: int = 0  # those that were taken
    rejected: int = 0
    rejections: list[Rejection] = []  # the first few
    vendors: set[str] = set()
    conventions: set[str] = set()
    kinds: set[str] = set()  # of its spans, and "text" if any has some
    has_messages: bool = False
    rows: list[message_rows.MessageRow] = []


def saved_chat_name(file_name: str) -> str:
    """The id of the conversation, if the file turns out to be one."""
    saved_chat = _SAVED_CHAT.fullmatch(PurePath(file_name).name)
    return saved_chat[1] if saved_chat else ""


class RecordReader:
    def __init__(self, file_name: str, ends_file: bool) -> None:
        self._reading = Reading()
        file_name = file_name.encode(errors="replace").decode()
        self.contents = Contents(file_name, ends_file, conventions=self._reading.conventions)
        self._chat_name = saved_chat_name(file_name)

    def spans(self, records: Iterable[Record], first_number: int) -> list[Span]:
        reading, contents = self._reading, self.contents
        for reading.number, given in enumerate(records, first_number):
            for record in parsed_line(given) if given.unparsed else (given,):
                if record.problem:
                    reading.problems.append(record.problem)
                else:
                    before = len(reading.spans)
                    try:
                        self._read(record.value, is_whole_file=record.line == 1 and not record.listed)
                    except MALFORMED as error:
                        reading.reject(error)
                    contents.records += len(reading.spans) > before or not reading.problems
                if reading.problems:
                    self._report_problems(record.line or None)
        spans = reading.spans
        contents.has_messages = any(span.kind != "step" and (span.inputs or span.outputs) for span in spans)
        if not contents.has_messages:
            contents.kinds.update(span.kind for span in spans)
            contents.kinds.update("text" for span in spans if span.inputs or span.outputs)
        return spans

    def _read(self, value: Any, is_whole_file: bool = False) -> None:
        if isinstance(value, list):
            if value and is_message(value[0]) and not first(value[0], *message_rows.CONVERSATION_KEYS):
                self._read({"messages": value})
            else:
                self._reading.each(value, self._read)
            return
        if not isinstance(value, dict):
            raise RefusedError("This is a single value, not a record.")
        if isinstance(value, Row):
            cells.tidy(value)
        for vendor in VENDORS:
            if vendor.matches(value) and not (vendor is transcripts and _inner_records(value)):
                if is_whole_file and self._chat_name and vendor in (transcripts, swe_agent):
                    value = value if first(value, "id", *SESSION_KEYS) else value | {"id": self._chat_name}
                vendor.read(value, self._reading)
                self.contents.vendors.add(vendor.NAME)
                return
        if message := message_rows.message_in(value):
            self.contents.rows.append(message_rows.row_of(message))
            self.contents.vendors.add(message_rows.NAME)
        elif inner := _inner_records(value):
            self._reading.each(inner, self._read)
        elif isinstance(value.get("trace"), dict):
            self._read(value["trace"])
        else:
            keys = ", ".join(key[:30] for key in list(value)[:6]) or "none"
            raise RefusedError(f"This is not a record of any known trace format. Its fields: {keys}.")

    def _report_problems(self, line: int | None) -> None:
        contents, problems = self.contents, self._reading.problems
        contents.rejected += len(problems)
        room = LISTED_REJECTIONS - len(contents.rejections)
        contents.rejections += [Rejection(line, problem) for problem in problems[:room]]
        problems.clear()


def _inner_records(record: Json) -> list[Any]:
    """The records of a page or of a wrapper, such as {"data": [...]}."""
    for key in LIST_KEYS:
        if isinstance(inner := record.get(key), list) and inner and not is_message(inner[0]):
            return inner
    return []
