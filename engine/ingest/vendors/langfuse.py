"""Langfuse's downloads and API: traces, observations and scores, together or apart."""

from typing import Any

from engine.ingest.conventions.attributes import read_context
from engine.ingest.conventions.langfuse import read_observation
from engine.ingest.dialects.annotations import read_feedback, read_metadata
from engine.ingest.limits import RefusedError
from engine.ingest.spans import MADE_UP, Span
from engine.ingest.values import Json, decoded, fingerprint, first, label, labels, listed, mapping, moment
from engine.ingest.vendors.reading import Reading

NAME = "Langfuse"


def matches(record: Json) -> bool:
    return "observations" in record or _is_observation(record) or _is_score(record) or _is_trace(record)


def read(record: Json, reading: Reading) -> None:
    if _is_observation(record):
        _read_observation(record, reading)
    elif _is_score(record):
        _read_score(record, reading)
    else:
        trace = mapping(record.get("trace")) or record
        observations = listed(record.get("observations") or trace.get("observations"))
        if "id" in trace:
            _read_trace(trace, reading)
        reading.each(
            [o for o in observations if isinstance(o, dict)], lambda o: _read_observation(o, reading)
        )
        scores = [s for s in listed(trace.get("scores") or record.get("scores")) if isinstance(s, dict)]
        reading.each(scores, lambda score: _read_score({"traceId": trace.get("id")} | score, reading))


def _is_observation(record: Json) -> bool:
    has_trace = "traceId" in record or "trace_id" in record
    return (
        has_trace
        and "type" in record
        and "id" in record
        and ("startTime" in record or "start_time" in record)
    )


def _is_score(record: Json) -> bool:
    has_subject = any(key in record for key in ("traceId", "trace_id", "sessionId"))
    return has_subject and "name" in record and ("value" in record or "stringValue" in record)


def _is_trace(record: Json) -> bool:
    return "id" in record and "timestamp" in record and bool(record.keys() & {"htmlPath", "bookmarked"})


def _read_trace(trace: Json, reading: Reading) -> None:
    name = label(trace["id"])
    span = Span(
        name, MADE_UP + name, "step", name=label(trace.get("name")), start=moment(trace.get("timestamp"))
    )
    span.session, span.tags = label(first(trace, "sessionId", "session_id")), labels(trace.get("tags"))
    about = {
        key: trace[key]
        for key in ("userId", "user_id", "release", "version", "environment")
        if trace.get(key)
    }
    span.metadata = read_metadata(mapping(_unquoted(trace.get("metadata"))) | about)
    read_observation(span, {key: _unquoted(trace.get(key)) for key in ("input", "output")}, reading.histories)
    reading.spans.append(span)


def _read_observation(raw: Json, reading: Reading) -> None:
    span = Span(
        label(first(raw, "traceId", "trace_id")),
        label(raw.get("id")),
        "step",
        label(first(raw, "parentObservationId", "parent_observation_id")),
        label(raw.get("name")),
        moment(first(raw, "startTime", "start_time")),
        moment(first(raw, "endTime", "end_time")),
        label(first(raw, "sessionId", "session_id")),
    )
    if not span.trace or not span.id:
        raise RefusedError("An observation has no id or no trace id.")
    metadata = mapping(_unquoted(raw.get("metadata")))
    attributes = mapping(metadata.get("attributes"))
    read_context(span, attributes | {"metadata": metadata}, {})
    span.name = label(first(attributes, "gen_ai.tool.name", "ai.toolCall.name", "tool.name")) or span.name
    fields = {
        "type": raw.get("type"),
        "level": raw.get("level"),
        "status_message": first(raw, "statusMessage", "status_message"),
        "input": _unquoted(raw.get("input")),
        "output": _unquoted(raw.get("output")),
        "model": first(raw, "model", "providedModelName", "provided_model_name"),
        "usage_details": first(raw, "usageDetails", "usage_details", "usage"),
        "call_id": first(attributes, "gen_ai.tool.call.id", "ai.toolCall.id"),
    }
    read_observation(span, fields, reading.histories)
    if span.kind == "model" and not span.tools:
        given = first(attributes, "gen_ai.tool.definitions", "ai.prompt.tools") or metadata.get("tools")
        given = given or mapping(attributes.get("model_request_parameters")).get("function_tools")
        span.tools = reading.histories.tools(given)
    reading.spans.append(span)


def _read_score(raw: Json, reading: Reading) -> None:
    name = label(raw.get("id")) or fingerprint(raw)
    trace = label(first(raw, "traceId", "trace_id"))
    span = Span(trace or MADE_UP + name, name, "feedback", feedback=read_feedback([raw]))
    span.session = "" if trace else label(raw.get("sessionId"))
    reading.spans.append(span)


def _unquoted(value: Any) -> Any:
    """A download holds JSON in strings, and sometimes those in strings again."""
    return decoded(value) if isinstance(value, str) and value.startswith('"') else value
