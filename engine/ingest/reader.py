"""One file's records as spans: finds each record's vendor, and keeps the file's report."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Any

from engine.ingest.containers.records import Record
from engine.ingest.containers.tables import Row
from engine.ingest.conventions import genai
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
from store.records.imports import FileReport, Rejection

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
TRANSCRIPT_WEIGHT = 6  # all of a transcript stays in memory; most of a span is history that is shared

CAPTURE_ADVICE = {
    "GenAI": "Set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT to true, or to span_only on the latest "
    "conventions (for OpenLLMetry, TRACELOOP_TRACE_CONTENT=true). "
    "If the messages are sent as logs, import the logs too.",
    "OpenInference": "Unset OPENINFERENCE_HIDE_INPUTS and OPENINFERENCE_HIDE_OUTPUTS.",
    "Vercel AI SDK": "Leave recordInputs and recordOutputs on in the telemetry settings.",
    "LangSmith": "Unset LANGSMITH_HIDE_INPUTS and LANGSMITH_HIDE_OUTPUTS, and export inputs and outputs.",
    "OpenAI Agents SDK": "Its exporter leaves out the content of Responses calls. Use the Chat Completions model "
    "with trace_include_sensitive_data on, or an OpenInference instrumentation.",
}
_SAVED_CHAT = re.compile(r"(.+?)(?:\.traj|\.json)+(?:\.gz)?", re.I)


class FileReader:
    def __init__(self, name: str) -> None:
        self.report = FileReport(name.encode(errors="replace").decode())
        saved_chat = _SAVED_CHAT.fullmatch(PurePath(self.report.name).name)
        self._chat_name = saved_chat[1] if saved_chat else ""
        self._reading = Reading()
        self._rows = message_rows.MessageRows(self._chat_name)
        self._vendors: set[str] = set()
        self._kinds: set[str] = set()
        self._has_messages = False

    def spans(self, records: Iterable[Record]) -> Iterator[tuple[list[Span], int]]:
        """Each record's spans, and roughly how much memory they take."""
        reading = self._reading
        for reading.number, record in enumerate(records):
            if record.problem:
                reading.problems.append(record.problem)
            else:
                try:
                    self._read(record.value, is_whole_file=record.line == 1 and not record.listed)
                except MALFORMED as error:
                    reading.reject(error)
                self.report.records += bool(reading.spans) or not reading.problems
            if reading.problems:
                self._report_problems(record.line or None)
            if reading.spans:
                spans, reading.spans = reading.spans, []
                yield self._noted(spans, record.size)
        for span, size in self._rows.spans(reading):
            yield self._noted([span], size)
        self._report_problems(None)
        self._conclude()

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
                self._vendors.add(vendor.NAME)
                return
        if message := message_rows.message_in(value):
            self._rows.add(message)
            self._vendors.add(message_rows.NAME)
        elif inner := _inner_records(value):
            self._reading.each(inner, self._read)
        elif isinstance(value.get("trace"), dict):
            self._read(value["trace"])
        else:
            keys = ", ".join(key[:30] for key in list(value)[:6]) or "none"
            raise RefusedError(f"This is not a record of any known trace format. Its fields: {keys}.")

    def _noted(self, spans: list[Span], size: int) -> tuple[list[Span], int]:
        if not self._has_messages:
            self._kinds.update(span.kind for span in spans)
            self._has_messages = any(span.kind != "step" and (span.inputs or span.outputs) for span in spans)
            self._kinds.update("text" for span in spans if span.inputs or span.outputs)
        return spans, size * TRANSCRIPT_WEIGHT if spans[0].kind == "transcript" else size

    def _report_problems(self, line: int | None) -> None:
        report, problems = self.report, self._reading.problems
        report.rejected += len(problems)
        room = LISTED_REJECTIONS - len(report.rejections)
        report.rejections += [Rejection(line, problem) for problem in problems[:room]]
        problems.clear()

    def _conclude(self) -> None:
        conventions = self._reading.conventions - self._vendors - {""}
        self.report.formats = sorted(self._vendors) + sorted(conventions)
        if self._has_messages or self._kinds == {"feedback"} or (self.report.rejected and not self._kinds):
            return
        if not self.report.records:
            self.report.note = "The file is empty."
        elif "model" in self._kinds:
            advice = [CAPTURE_ADVICE[name] for name in self.report.formats if name in CAPTURE_ADVICE]
            lead = "The model calls in this file have no messages: content capture was off."
            self.report.note = " ".join([lead, *advice])
        elif not self._kinds & {"text", "tool"}:
            self.report.note = "The file has no messages: nothing in it records a model call."


def drop_needless_advice(files: list[FileReport]) -> None:
    """Spans without messages are as they should be where their logs came with them."""
    if any(otlp.EVENTS in file.formats for file in files):
        for file in files:
            if genai.NAME in file.formats:
                file.note = ""


def _inner_records(record: Json) -> list[Any]:
    """The records of a page or of a wrapper, such as {"data": [...]}."""
    for key in LIST_KEYS:
        if isinstance(inner := record.get(key), list) and inner and not is_message(inner[0]):
            return inner
    return []
