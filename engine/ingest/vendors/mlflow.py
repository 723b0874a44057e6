"""MLflow's traces, as `Trace.to_json` writes them."""

from engine.ingest.dialects.annotations import read_feedback, read_metadata
from engine.ingest.spans import Span
from engine.ingest.values import Json, fingerprint, first, label, listed, mapping
from engine.ingest.vendors.otlp import read_span
from engine.ingest.vendors.reading import Reading

NAME = "MLflow"


def matches(record: Json) -> bool:
    record = mapping(record.get("trace")) or record
    return "info" in record and "spans" in mapping(record.get("data"))


def read(record: Json, reading: Reading) -> None:
    record = mapping(record.get("trace")) or record
    info, before = mapping(record["info"]), len(reading.spans)
    reading.each(record["data"]["spans"], lambda raw: read_span(raw, {}, reading))
    spans = reading.spans[before:]
    about = mapping(first(info, "trace_metadata", "request_metadata"))
    user = {"user_id": about["mlflow.trace.user"]} if "mlflow.trace.user" in about else {}
    for span in spans:
        span.session = label(about.get("mlflow.trace.session")) or span.session
        if not span.parent:
            span.metadata = read_metadata(about | mapping(info.get("tags")) | user)
    for assessment in map(mapping, listed(info.get("assessments")) if spans else ()):
        if "feedback" in assessment and assessment.get("valid") is not False:
            feedback = read_feedback([assessment | {"value": mapping(assessment["feedback"]).get("value")}])
            name = label(assessment.get("assessment_id")) or fingerprint(assessment)
            reading.spans.append(Span(spans[0].trace, name, "feedback", feedback=feedback))
