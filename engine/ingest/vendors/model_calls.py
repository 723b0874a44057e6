"""An application's own log of model calls: each record is a request and its response."""

from datetime import timedelta

from engine.ingest.containers.tables import Row
from engine.ingest.dialects.annotations import read_feedback, read_metadata
from engine.ingest.dialects.payloads import read_request, read_response
from engine.ingest.dialects.usage import TIME_KEYS
from engine.ingest.limits import RefusedError
from engine.ingest.spans import MADE_UP, Span
from engine.ingest.values import (
    Json,
    as_text,
    decoded,
    fingerprint,
    first,
    label,
    labels,
    mapping,
    moment,
    number,
    session_in,
)
from engine.ingest.vendors.reading import Reading

NAME = "Model calls"
REQUEST_KEYS = ("request", "request_body", "input", "inputs", "prompt", "question", "query", "user_message")
RESPONSE_KEYS = (
    "response",
    "response_body",
    "output",
    "outputs",
    "completion",
    "answer",
    "chunks",
    "events",
    "assistant_message",
    "reply",
)


def matches(record: Json) -> bool:
    if "messages" in record:
        return "choices" in record or isinstance(record.get("response"), dict)
    # A CSV row leaves its empty cells out, and may be a message with a column for what it answers.
    has_outcome = any(key in record for key in (*RESPONSE_KEYS, "error")) or isinstance(record, Row)
    if "role" in record:
        return False
    return "request" in record or (has_outcome and any(key in record for key in REQUEST_KEYS))


def read(record: Json, reading: Reading) -> None:
    request = record if "messages" in record else decoded(first(record, *REQUEST_KEYS))
    response = record if "choices" in record else first(record, *RESPONSE_KEYS)
    request, response = (mapping(part).get("body", part) for part in (request, response))
    settings, answer = mapping(request), mapping(response)
    metadata = mapping(settings.get("metadata")) | mapping(record.get("metadata"))
    stored = first(settings, "conversation") or answer.get("conversation")
    span = Span("", "", "model", model=label(record.get("model")) or None)
    span.session = session_in(record) or session_in(metadata) or label(mapping(stored).get("id", stored))
    read_request(span, request, reading.histories)
    read_response(span, response)
    if not span.inputs and not span.outputs:
        raise RefusedError("The record has no messages in its request or response.")
    span.start = moment(first(record, *TIME_KEYS)) or moment(first(answer, "created", "created_at"))
    span.end = moment(first(record, "end_time", "ended_at"))
    if span.start and (latency := number(first(record, "latency_ms", "duration_ms"))):
        span.end = span.start + timedelta(milliseconds=latency)
    if failure := record.get("error"):
        span.error = as_text(mapping(failure).get("message") or failure)
    span.metadata, span.tags = read_metadata(metadata), labels(record.get("tags"))
    span.feedback = read_feedback(first(record, "feedback", "scores", "score"))
    given_id = label(first(record, "id", "run_id", "request_id") or answer.get("id"))
    said = [(message.text, str(message.calls)) for message in (*span.inputs[-3:], *span.outputs)]
    span.id = MADE_UP + fingerprint(given_id, span.session, span.start, len(span.inputs), said)
    if not span.start:
        span.places = (reading.number,)
    span.trace = label(record.get("trace_id")) or span.id
    reading.spans.append(span)
