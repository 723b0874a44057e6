"""One file's report, put together from what each of its parts held."""

from collections.abc import Iterator

from engine.ingest.conventions import genai
from engine.ingest.reader import LISTED_REJECTIONS, Contents, saved_chat_name
from engine.ingest.spans import Span
from engine.ingest.vendors import message_rows, otlp
from engine.ingest.vendors.reading import Reading
from store.records.imports import FileReport, Rejection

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


class FileAccount:
    def __init__(self, name: str) -> None:
        self.report = FileReport(name)
        self._rows = message_rows.MessageRows(saved_chat_name(name))
        self._vendors: set[str] = set()
        self._conventions: set[str] = set()
        self._kinds: set[str] = set()
        self._has_messages = False

    def include(self, part: Contents) -> None:
        self.report.records += part.records
        self._reject(part.rejected, part.rejections)
        self._vendors |= part.vendors
        self._conventions |= part.conventions
        self._kinds |= part.kinds
        self._has_messages |= part.has_messages
        for row in part.rows:
            self._rows.add(row)

    def finish(self, lot_bytes: int) -> Iterator[list[Span]]:
        """The conversations that came as one message a record, in lots. After them the report is complete."""
        reading, lot, size = Reading(), [], 0
        for span, span_size in self._rows.spans(reading):
            self._has_messages = True
            lot.append(span)
            if (size := size + span_size) >= lot_bytes:
                yield lot
                lot, size = [], 0
        self._reject(len(reading.problems), [Rejection(None, problem) for problem in reading.problems])
        self.report.formats = sorted(self._vendors) + sorted(self._conventions - self._vendors - {""})
        self.report.note = self._rows.note or self._why_no_messages()
        if lot:
            yield lot

    def _reject(self, count: int, listed: list[Rejection]) -> None:
        self.report.rejected += count
        self.report.rejections += listed[: LISTED_REJECTIONS - len(self.report.rejections)]

    def _why_no_messages(self) -> str:
        if self._has_messages or self._kinds == {"feedback"} or (self.report.rejected and not self._kinds):
            return ""
        if not self.report.records:
            return "The file is empty."
        if "model" in self._kinds:
            advice = [CAPTURE_ADVICE[name] for name in self.report.formats if name in CAPTURE_ADVICE]
            return " ".join(
                ["The model calls in this file have no messages: content capture was off.", *advice]
            )
        if self._kinds & {"text", "tool"}:
            return ""
        return "The file has no messages: nothing in it records a model call."


def drop_needless_advice(files: list[FileReport]) -> None:
    """Spans without messages are as they should be where their logs came with them."""
    if any(otlp.EVENTS in file.formats for file in files):
        for file in files:
            if genai.NAME in file.formats:
                file.note = ""
