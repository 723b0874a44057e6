"""The attributes that Langfuse's SDKs put on OpenTelemetry spans."""

from engine.ingest.dialects.history import Histories
from engine.ingest.dialects.payloads import read_payloads, read_usage
from engine.ingest.spans import Kind, Span
from engine.ingest.values import Json, label, mapping

NAME = "Langfuse"
KINDS: dict[str, Kind] = {"generation": "model", "tool": "tool"}


def applies(attributes: Json) -> bool:
    return "langfuse.observation.type" in attributes


def read(span: Span, attributes: Json, histories: Histories) -> None:
    prefix = "langfuse.observation."
    fields = {key.removeprefix(prefix): value for key, value in attributes.items() if key.startswith(prefix)}
    read_observation(span, fields | {"model": fields.get("model.name")}, histories)


def read_observation(span: Span, fields: Json, histories: Histories) -> None:
    kind = label(fields.get("type")).lower()
    span.kind = KINDS.get(kind, "step")
    if fields.get("level") == "ERROR":
        span.error = label(fields.get("status_message")) or span.error or "Error"
    if kind == "agent":
        span.agent = span.agent or span.name
    if span.kind != "step" or kind == "agent" or not span.parent:
        read_payloads(
            span, fields.get("input"), fields.get("output"), histories, label(fields.get("call_id"))
        )
    if span.kind == "model":
        span.model = label(fields.get("model")) or span.model
        read_usage(span, mapping(fields.get("usage_details")))
