"""GenAI events, which carry a model call's messages as log records or as a span's events."""

from collections.abc import Sequence

from engine.ingest.conventions import genai
from engine.ingest.dialects.history import Histories
from engine.ingest.dialects.messages import read_message
from engine.ingest.dialects.payloads import read_request, read_response
from engine.ingest.dialects.usage import finish_reason
from engine.ingest.spans import Span
from engine.ingest.values import Json, decoded, first, label, mapping

MESSAGE_EVENTS = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
WHOLE_CALL_EVENT = "gen_ai.client.inference.operation.details"


def read_event(span: Span, name: str, fields: Json, histories: Histories) -> None:
    """Add to the span the messages of one event. `fields` are its attributes and its body."""
    fields = fields | mapping(fields.get("gen_ai.event.content"))
    if role := MESSAGE_EVENTS.get(name):
        message = {"role": role} | {key: value for key, value in fields.items() if "." not in key}
        if role != "tool" or '"toolResult"' in label(fields.get("content")):
            message["content"] = _blocks(fields.get("content"))
        span.inputs = [*span.inputs, *read_message(message)]
    elif name == "gen_ai.choice" and not fields.get("index"):
        reply = _blocks(first(fields, "message", "content"))
        reply = reply if isinstance(reply, dict) else {"content": reply}
        span.outputs = read_message({"role": "assistant", "tool_calls": fields.get("tool_calls")} | reply)
        span.finish_reason = finish_reason(fields)
    elif name == WHOLE_CALL_EVENT:
        whole = Span(span.trace, span.id, "model")
        genai.read(whole, fields | {"gen_ai.operation.name": "chat"}, histories)
        span.inputs, span.outputs = whole.inputs or span.inputs, whole.outputs or span.outputs
        span.tools = whole.tools or span.tools
    elif name == "gen_ai.content.prompt":
        read_request(span, fields.get("gen_ai.prompt"), histories)
    elif name == "gen_ai.content.completion":
        read_response(span, fields.get("gen_ai.completion"))


def read_span_events(span: Span, events: Sequence[tuple[str, Json]], histories: Histories) -> None:
    wants_messages = span.kind == "model" and not span.inputs
    for name, fields in events:
        if name == "exception":
            if span.error:  # an exception that the span recovered from is no failure
                span.error = label(first(fields, "exception.message", "exception.type")) or span.error
        elif wants_messages:
            read_event(span, name, fields, histories)


def _blocks(content: object) -> object:
    """Content that was written as JSON because an attribute cannot nest."""
    value = decoded(content)
    sample = value[0] if isinstance(value, list) and value else value
    marks = {"type", "text", "role", "toolUse", "toolResult", "tool_calls"}
    return value if isinstance(sample, dict) and sample.keys() & marks else content
