"""MLflow's span attributes, each of which is JSON."""

from engine.ingest.dialects.history import Histories
from engine.ingest.dialects.payloads import read_payloads, read_usage
from engine.ingest.spans import Kind, Span
from engine.ingest.values import Json, decoded, label, mapping

NAME = "MLflow"
KINDS: dict[str, Kind] = {"CHAT_MODEL": "model", "LLM": "model", "TOOL": "tool"}


def applies(attributes: Json) -> bool:
    return "mlflow.spanType" in attributes or "mlflow.traceRequestId" in attributes


def read(span: Span, attributes: Json, histories: Histories) -> None:
    kind = label(decoded(attributes.get("mlflow.spanType")))
    span.kind = KINDS.get(kind, "step")
    span.session = label(decoded(span.session))
    if kind == "AGENT":
        span.agent = span.name
    if span.kind != "step" or kind == "AGENT" or not span.parent:
        given, returned = attributes.get("mlflow.spanInputs"), attributes.get("mlflow.spanOutputs")
        read_payloads(span, given, None if returned == "null" else returned, histories)
    if span.kind == "model":
        span.tools = span.tools or histories.tools(attributes.get("mlflow.chat.tools"))
        read_usage(span, mapping(attributes.get("mlflow.chat.tokenUsage")))
