"""OpenInference, which Arize Phoenix uses."""

from engine.ingest.dialects.flattened import in_order, nested, numbered, read_flat_message
from engine.ingest.dialects.history import Histories
from engine.ingest.dialects.messages import join_replies
from engine.ingest.dialects.payloads import read_payloads, read_request, read_response
from engine.ingest.spans import Span
from engine.ingest.values import Json, first, label, listed, mapping

NAME = "OpenInference"
INPUTS, OUTPUTS, TOOLS = "llm.input_messages", "llm.output_messages", "llm.tools"
DEFAULT_ATTRIBUTE_LIMIT = 128


def applies(attributes: Json) -> bool:
    return "openinference.span.kind" in attributes or f"{OUTPUTS}.0.message.role" in attributes


def read(span: Span, attributes: Json, histories: Histories) -> None:
    kind = label(attributes.get("openinference.span.kind", "LLM")).upper()
    given, returned = attributes.get("input.value"), attributes.get("output.value")
    if kind == "LLM":
        span.kind = "model"
        _read_model_call(span, attributes, histories)
    elif kind == "TOOL":
        span.kind, span.name = "tool", label(attributes.get("tool.name")) or span.name
        call_id = first(attributes, "tool.id", "tool_call.id", "gen_ai.tool.call.id")
        call_id = call_id or mapping(attributes.get("metadata")).get("lc_tool_call_id")
        read_payloads(span, given, returned, histories, label(call_id))
    elif kind == "AGENT" or (kind == "CHAIN" and not span.parent):
        read_payloads(span, given, returned, histories)
        if kind == "AGENT":
            span.agent = span.agent or span.name
            said = in_order(numbered(attributes, OUTPUTS)[OUTPUTS])
            span.outputs = join_replies([m for flat in said for m in read_flat_message(flat)]) or span.outputs


def _read_model_call(span: Span, attributes: Json, histories: Histories) -> None:
    lists = numbered(attributes, INPUTS, OUTPUTS, TOOLS)
    given, returned = attributes.get("input.value"), attributes.get("output.value")
    sent = in_order(lists[INPUTS]) or _exported(attributes.get(INPUTS))
    # An SDK drops a span's attributes past its limit, so a long history is whole only in the raw request.
    if given and not (sent and _is_whole(lists[INPUTS], attributes)):
        read_request(span, given, histories)
    if sent and not span.inputs:
        span.inputs = histories.messages(span.session or span.trace, sent, read_flat_message)
    said = in_order(lists[OUTPUTS]) or _exported(attributes.get(OUTPUTS))
    if returned and (not said or "llm.finish_reason" not in attributes or _has_more(label(returned))):
        read_response(span, returned)
    if said and not any(message.calls or message.thinking for message in span.outputs):
        span.outputs = join_replies([m for flat in said for m in read_flat_message(flat)])
    schemas = [nested(tool).get("json_schema") for tool in in_order(lists[TOOLS])]
    span.tools = histories.tools(schemas) or span.tools


def _is_whole(sent: dict[int, Json], attributes: Json) -> bool:
    has_start = not sent or "message.role" in sent.get(0, sent.get(1, {}))
    return has_start and len(attributes) != DEFAULT_ATTRIBUTE_LIMIT


def _has_more(response: str) -> bool:
    """Whether the raw response has what the flattened one leaves out."""
    return any(word in response for word in ('"thinking"', '"reasoning', '"previous_response_id"'))


def _exported(value: object) -> list[Json]:
    """Phoenix's own exports gather each message's attributes into an object."""
    return [_flat(mapping(message)) for message in listed(value)]


def _flat(value: Json, prefix: str = "") -> Json:
    flat: Json = {}
    for key, item in value.items():
        if isinstance(item, list):
            item = {str(index): inner for index, inner in enumerate(item)}
        flat |= _flat(item, f"{prefix}{key}.") if isinstance(item, dict) else {f"{prefix}{key}": item}
    return flat
