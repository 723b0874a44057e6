"""OpenTelemetry spans without the OTLP envelope: console and in-memory exporters, and Phoenix's tables."""

from engine.ingest.values import Json, decoded, mapping
from engine.ingest.vendors.otlp import attribute_values, read_span
from engine.ingest.vendors.reading import Reading

NAME = "OpenTelemetry spans"


def matches(record: Json) -> bool:
    has_id = "span_id" in record or "spanId" in record or "context.span_id" in record
    return (has_id or "span_id" in mapping(record.get("context"))) and "name" in record


def read(record: Json, reading: Reading) -> None:
    attributes = _dotted(attribute_values(record.get("attributes")))
    for key, value in record.items():
        if key.startswith("attributes.") and value is not None:
            name = key.removeprefix("attributes.")
            attributes[name] = decoded(value) if name.endswith("_messages") else value
    if kind := record.get("span_kind"):
        attributes.setdefault("openinference.span.kind", kind)
    ids = {key.removeprefix("context."): record[key] for key in record if key.startswith("context.")}
    resource = mapping(record.get("resource"))
    read_span(
        record | ids | {"attributes": attributes}, attribute_values(resource.get("attributes")), reading
    )


def _dotted(attributes: Json) -> Json:
    """Phoenix nests attributes by the dots in their names."""
    if not isinstance(attributes.get("openinference") or attributes.get("llm"), dict):
        return dict(attributes)
    flat: Json = {}
    pending = list(attributes.items())
    for key, value in pending:
        if isinstance(value, dict) and key != "metadata":
            pending += [(f"{key}.{inner}", item) for inner, item in value.items()]
        else:
            flat[key] = value
    return flat
