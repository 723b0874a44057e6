"""The OpenAI Agents SDK's traces and spans."""

from engine.ingest.dialects.annotations import read_metadata
from engine.ingest.dialects.payloads import read_payloads, read_usage
from engine.ingest.limits import RefusedError
from engine.ingest.spans import Kind, Span
from engine.ingest.values import Json, first, label, mapping, moment, session_in
from engine.ingest.vendors.reading import Reading

NAME = "OpenAI Agents SDK"
KINDS: dict[str, Kind] = {"generation": "model", "response": "model", "function": "tool"}


def matches(record: Json) -> bool:
    return record.get("object") in ("trace", "trace.span")


def read(record: Json, reading: Reading) -> None:
    if not (name := label(record.get("id"))):
        raise RefusedError("A trace or span has no id.")
    if record["object"] == "trace":
        metadata = mapping(record.get("metadata"))
        session = label(record.get("group_id")) or session_in(metadata)
        reading.spans.append(Span(name, name, "step", session=session, metadata=read_metadata(metadata)))
        return
    data, trace = mapping(record.get("span_data")), label(record.get("trace_id"))
    span = Span(
        trace,
        name,
        KINDS.get(label(data.get("type")), "step"),
        label(record.get("parent_id")) or trace,
        label(data.get("name")),
        moment(record.get("started_at")),
        moment(record.get("ended_at")),
    )
    if error := mapping(record.get("error")):
        span.error = label(mapping(error.get("data")).get("error") or error.get("message")) or "Error"
    if data.get("type") == "agent":
        span.agent = span.name
    if span.kind != "step":
        returned = first(data, "output", "response")
        if isinstance(returned, list) and len(returned) == 1 and span.kind == "model":
            returned = returned[0]  # a streamed call records its whole response there
        read_payloads(span, data.get("input"), returned, reading.histories)
    if span.kind == "model":
        span.model = label(data.get("model")) or span.model
        span.tools = reading.histories.tools(data.get("tools")) or span.tools
        read_usage(span, mapping(data.get("usage")))
    reading.spans.append(span)
