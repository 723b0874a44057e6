"""OTLP's binary form, as the records of its JSON form."""

import itertools
import re
from collections.abc import Iterator
from typing import IO, Any

from engine.ingest import limits
from engine.ingest.containers.records import Record
from engine.ingest.limits import RefusedError

RESOURCE_TAG = b"\n"  # field 1 of an export request: a resource's spans or logs
LENGTH_BYTES = 4  # the Collector's file exporter writes each request after its length
DAMAGED = "The OTLP protobuf is damaged or cut off."

_CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x1f]")


def could_be(head: bytes) -> bool:
    framed = head[:1] < b"\x08" and head[LENGTH_BYTES : LENGTH_BYTES + 1] == RESOURCE_TAG
    return (framed or head.startswith(RESOURCE_TAG)) and bool(_CONTROL_BYTES.search(head))


def records(stream: IO[bytes]) -> Iterator[Record]:
    """One record for each resource, so that requests written one after another are never all in memory."""
    for number in itertools.count(1):
        if (tag := stream.read(1)) and tag != RESOURCE_TAG:
            tag = stream.read(LENGTH_BYTES)[-1:]
        if not tag:
            return
        size = _varint(stream)
        if size > limits.RECORD_BYTES:
            raise limits.too_large()
        if tag != RESOURCE_TAG or len(body := stream.read(size)) < size:
            raise RefusedError(DAMAGED)
        request = _request(body)
        yield Record(request, number, size, "" if request else DAMAGED)


def _varint(stream: IO[bytes]) -> int:
    value = 0
    for shift in range(0, 64, 7):
        if not (byte := stream.read(1)):
            break
        value |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            return value
    raise RefusedError(DAMAGED)


def _request(body: bytes) -> dict[str, Any] | None:
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.logs.v1.logs_pb2 import ResourceLogs
    from opentelemetry.proto.trace.v1.trace_pb2 import ResourceSpans

    # Nothing in a file says which signal it holds. Only a span has bytes in its first field.
    try:
        traces = ResourceSpans.FromString(body)
        if all(span.trace_id for scope in traces.scope_spans for span in scope.spans):
            return {"resourceSpans": [_plain(traces)]}
    except DecodeError:
        pass
    try:
        return {"resourceLogs": [_plain(ResourceLogs.FromString(body))]}
    except DecodeError:
        return None


def _plain(message: Any) -> dict[str, Any]:
    """Like MessageToDict, but with OTLP's hex ids, and several times faster on attributes."""
    plain: dict[str, Any] = {}
    for field, value in message.ListFields():
        if field.name == "attributes":
            value = [{"key": pair.key, "value": _any_value(pair.value)} for pair in value]
        elif field.message_type:
            value = list(map(_plain, value)) if field.is_repeated else _plain(value)
        elif field.is_repeated:
            value = list(value)
        elif isinstance(value, bytes):
            value = value.hex()
        plain[field.json_name] = value
    return plain


def _any_value(value: Any) -> dict[str, Any]:
    return {"stringValue": text} if (text := value.string_value) else _plain(value)
