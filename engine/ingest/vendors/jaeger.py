"""A trace as Jaeger's API and its download button give it."""

from engine.ingest.values import Json, is_set, listed, mapping
from engine.ingest.vendors.otlp import read_span
from engine.ingest.vendors.reading import Reading

NAME = "Jaeger"


def matches(record: Json) -> bool:
    return "traceID" in record and "spans" in record


def read(record: Json, reading: Reading) -> None:
    reading.each(record["spans"], lambda raw: _read_span(raw, mapping(record.get("processes")), reading))


def _read_span(raw: Json, processes: Json, reading: Reading) -> None:
    tags = _values(raw.get("tags"))
    failed = is_set(tags.get("error")) or tags.get("otel.status_code") == "ERROR"
    logs = [_values(log.get("fields")) for log in listed(raw.get("logs"))]
    span = {
        "traceId": raw["traceID"],
        "spanId": raw["spanID"],
        "parentSpanId": next((reference["spanID"] for reference in listed(raw.get("references"))), None),
        "name": raw.get("operationName"),
        "startTime": raw["startTime"],
        "endTime": raw["startTime"] + raw.get("duration", 0),
        "status": {"code": 2 * failed, "message": tags.get("otel.status_description")},
        "attributes": tags,
        "events": [{"name": fields.get("event"), "attributes": fields} for fields in logs],
    }
    read_span(span, {"service.name": name} if (name := _service(raw, processes)) else {}, reading)


def _service(raw: Json, processes: Json) -> object:
    return mapping(raw.get("process") or processes.get(raw.get("processID", ""))).get("serviceName")


def _values(pairs: object) -> Json:
    return {pair["key"]: pair.get("value") for pair in listed(pairs)}
