"""OTLP traces and logs, and Tempo's export of the same."""

import base64
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from engine.ingest.conventions.attributes import read_attributes, read_context
from engine.ingest.conventions.events import read_event
from engine.ingest.limits import RefusedError
from engine.ingest.spans import MADE_UP, Span
from engine.ingest.values import Json, fingerprint, first, label, listed, mapping, moment, number
from engine.ingest.vendors.reading import Reading

NAME = "OTLP"
EVENTS = "GenAI events"
TRACE_KEYS = ("resourceSpans", "resource_spans", "batches")
LOG_KEYS = ("resourceLogs", "resource_logs")
SCOPE_KEYS = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "scopeLogs", "scope_logs")

_BASE64_ID = re.compile(r"[\w+/-]{11}=|[\w+/-]{22}==", re.ASCII)


def matches(record: Json) -> bool:
    return any(key in record for key in (*TRACE_KEYS, *LOG_KEYS))


def read(record: Json, reading: Reading) -> None:
    reading.each(_items(record, TRACE_KEYS, "spans"), lambda item: read_span(item[0], item[1], reading))
    seen: Counter[tuple[str, int]] = Counter()
    logs = _items(record, LOG_KEYS, "logRecords", "log_records")
    reading.each(logs, lambda item: _read_log(item[0], item[1], seen, reading))


def _items(record: Json, signal_keys: tuple[str, ...], *keys: str) -> Iterator[tuple[Json, Json]]:
    for group in first(record, *signal_keys) or ():
        resource = attribute_values(mapping(group.get("resource")).get("attributes"))
        for scope in first(group, *SCOPE_KEYS) or ():
            for item in first(scope, *keys) or ():
                yield item, resource


def read_span(raw: Json, resource: Json, reading: Reading) -> None:
    """Also takes the field names of the SDKs' own span dumps."""
    ids = mapping(raw.get("context")) or raw
    span = Span(
        hex_id(first(ids, "traceId", "trace_id", "traceID")),
        hex_id(first(ids, "spanId", "span_id", "spanID")),
        "step",
        hex_id(first(raw, "parentSpanId", "parent_span_id", "parent_id", "parentId")),
        label(raw.get("name")),
        moment(first(raw, "startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")),
        moment(first(raw, "endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")),
    )
    if not span.trace or not span.id:
        raise RefusedError("A span has no trace id or no span id.")
    status = mapping(raw.get("status")) or raw
    code = label(first(status, "code", "status_code", "status"))
    if code == "2" or code.upper().endswith("ERROR"):
        span.error = label(first(status, "message", "description", "status_message")) or "Error"
    events = [
        (label(first(event, "name", "event_name")), attribute_values(event.get("attributes")))
        for event in listed(first(raw, "events", "span_events"))
    ]
    attributes = attribute_values(raw.get("attributes"))
    reading.conventions.add(read_attributes(span, attributes, events, resource, reading.histories))
    reading.spans.append(span)


def _read_log(raw: Json, resource: Json, seen: Counter[tuple[str, int]], reading: Reading) -> None:
    attributes = attribute_values(raw.get("attributes"))
    name = label(first(raw, "eventName", "event_name") or attributes.get("event.name"))
    span = Span(hex_id(first(raw, "traceId", "trace_id")), hex_id(first(raw, "spanId", "span_id")), "event")
    read_event(span, name, attributes | mapping(_plain(raw.get("body"))), reading.histories)
    messages = [*span.inputs, *span.outputs]
    if not any(m.text or m.calls or m.media or m.role == "tool" for m in messages):
        return
    times = ("timeUnixNano", "time_unix_nano", "observedTimeUnixNano", "observed_time_unix_nano")
    nanoseconds = next(filter(None, (int(raw.get(key) or 0) for key in times)), 0)
    span.start = moment(nanoseconds)
    if not (span.trace and span.id):
        if not (span.inputs and span.outputs):
            raise RefusedError("A logged message names no span, so it cannot be put in a conversation.")
        span.trace = span.id = MADE_UP + fingerprint(raw)
    seen[span.id, nanoseconds] += 1  # some clocks tick only once a millisecond
    span.places = (nanoseconds % 2**63, seen[span.id, nanoseconds])
    read_context(span, attributes, resource)
    span.metadata = None
    reading.conventions.add(EVENTS)
    reading.spans.append(span)


def hex_id(value: Any) -> str:
    """Protobuf's own JSON writes ids in base64, and Python's SDK puts 0x before them."""
    text = label(value)
    if text.endswith("=") and _BASE64_ID.fullmatch(text):
        text = base64.urlsafe_b64decode(text).hex()
    return text.lower().removeprefix("0x") if text.strip("0x") else ""


def attribute_values(attributes: Any) -> Json:
    if not isinstance(attributes, list):
        return mapping(attributes)
    return {
        pair["key"]: value["stringValue"]
        if "stringValue" in (value := pair.get("value") or {})
        else _plain(value)
        for pair in attributes
    }


def _plain(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    for kind, inner in value.items():
        if kind in ("intValue", "int_value"):
            return int(inner) if len(str(inner)) < 19 else str(inner)
        if kind in ("doubleValue", "double_value"):
            return number(inner)
        if kind in ("arrayValue", "array_value"):
            return [_plain(item) for item in inner.get("values", ())]
        if kind in ("kvlistValue", "kvlist_value"):
            return attribute_values(inner.get("values", []))
        return inner
    return None
