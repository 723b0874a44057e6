"""An application's own log of model calls: each record is a request and its response."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from engine.ingest.containers.tables import Row
from engine.ingest.dialects.annotations import read_feedback, read_metadata
from engine.ingest.dialects.messages import is_message, read_messages
from engine.ingest.dialects.payloads import (
    HISTORY_KEYS,
    answered,
    asked,
    read_request,
    read_response,
    system_messages,
    with_prompt,
)
from engine.ingest.dialects.usage import TIME_KEYS, TURN_KEYS
from engine.ingest.limits import RefusedError
from engine.ingest.spans import MADE_UP, Message, Span, same_message
from engine.ingest.values import (
    Json,
    as_text,
    count,
    decoded,
    fingerprint,
    first,
    label,
    labels,
    listed,
    mapping,
    moment,
    number,
    session_in,
)
from engine.ingest.vendors.reading import Reading
from engine.ingest.vendors.transcripts import MESSAGE_KEYS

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
BODY_KEYS = ("body", "inputBodyJson", "outputBodyJson")  # of an HTTP log, and of Bedrock's
REPLY_KEYS = frozenset(("choices", "response", "completion", "output", "reply"))  # beside `messages`


def matches(record: Json) -> bool:
    if record.get("messages") is not None:
        return not REPLY_KEYS.isdisjoint(record) and _has_reply_apart(record)
    # A CSV row leaves its empty cells out, and may be a message with a column for what it answers.
    has_outcome = any(key in record for key in (*RESPONSE_KEYS, "error")) or isinstance(record, Row)
    if "role" in record:
        return False
    if "request" in record:
        return True
    return has_outcome and any(key in record for key in REQUEST_KEYS) and not _has_conversation(record)


def _has_conversation(record: Json) -> bool:
    """Then its question and answer only describe that."""
    return any(is_message(value) for key in MESSAGE_KEYS for value in listed(record.get(key))[:1])


def _has_reply_apart(record: Json) -> bool:
    """As opposed to a whole conversation that repeats its last answer."""
    if "choices" in record or isinstance(record.get("response"), dict):
        return True
    last = read_messages(listed(record["messages"])[-1:])
    return bool(last and last[-1].role != "ai" and first(record, *REPLY_KEYS))


def read(record: Json, reading: Reading) -> None:
    request, response = _exchange(record)
    settings, answer = mapping(request), mapping(response)
    metadata = mapping(settings.get("metadata")) | mapping(first(record, "metadata", "requestMetadata"))
    stored = first(settings, "conversation") or answer.get("conversation")
    span = Span("", "", "model", model=label(first(record, "model", "modelId")) or None)
    span.session = session_in(record) or session_in(metadata) or label(mapping(stored).get("id", stored))
    if "embedding" in answer or answer.get("object") == "list":
        raise RefusedError("This is a call for embeddings, which has no messages.")
    read_request(span, request, reading.histories)
    read_response(span, response)
    if not span.inputs and settings and settings.keys().isdisjoint(("model", *HISTORY_KEYS)):
        # The application's own values, and no API's.
        span.inputs = asked(settings) or [Message("human", as_text(settings))]
        span.outputs = answered(decoded(response)) or span.outputs
    if span.inputs and span.inputs[0].role != "system":
        span.inputs = _context(record, span.inputs) + list(span.inputs)
    if not span.inputs and not span.outputs:
        raise RefusedError("The record has no messages in its request or response.")
    span.start = moment(first(record, *TIME_KEYS, "startTime")) or moment(
        first(answer, "created", "created_at")
    )
    span.end = moment(first(record, "end_time", "ended_at", "endTime"))
    if span.start and (latency := number(first(record, "latency_ms", "duration_ms"))):
        span.end = span.start + timedelta(milliseconds=latency)
    if failure := first(record, "error", "error_str", "errorCode"):
        span.error = as_text(mapping(failure).get("message") or failure)
    span.metadata, span.tags = read_metadata(metadata), labels(record.get("tags"))
    span.feedback = read_feedback(first(record, "feedback", "scores", "score"))
    given_id = label(first(record, "id", "run_id", "request_id", "requestId") or answer.get("id"))
    said = [(message.text, str(message.calls)) for message in (*span.inputs[-3:], *span.outputs)]
    if not span.start:
        turn = count(first(record, *TURN_KEYS))
        span.places = (reading.number if turn is None else turn,)
        given_id += label(turn)
    span.id = MADE_UP + fingerprint(given_id, span.session, span.start, len(span.inputs), said)
    span.trace = label(record.get("trace_id")) or span.id
    if "messages" in record and not record.get("trace_id"):  # its id may be a conversation's, so it is shown
        span.source_traces = labels(record.get("id"))
    reading.spans.append(span)


def _exchange(record: Json) -> tuple[Any, Any]:
    """The request and the response, out of their envelopes."""
    if (messages := record.get("messages")) is not None:
        request = record | {"messages": decoded(messages)}
    else:
        request = decoded(first(record, *REQUEST_KEYS))
    response = record if "choices" in record else first(record, *RESPONSE_KEYS)
    return first(mapping(request), *BODY_KEYS) or request, first(mapping(response), *BODY_KEYS) or response


def _context(record: Json, sent: Sequence[Message]) -> list[Message]:
    """A system prompt and a history that were logged beside the question."""
    history = listed(first(record, "chat_history", "history")) if len(sent) == 1 else []
    before = read_messages(history) if all(map(is_message, history)) else []
    if before and same_message(before[-1], sent[0]):
        before.pop()
    return with_prompt(system_messages(first(record, "system", "system_prompt")), before)
