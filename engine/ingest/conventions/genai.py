"""OpenTelemetry's GenAI conventions, old and new, with what OpenLLMetry, Google ADK and LangSmith add."""

from engine.ingest.dialects.flattened import in_order, nested, numbered, read_flat_message
from engine.ingest.dialects.history import Histories
from engine.ingest.dialects.messages import join_replies
from engine.ingest.dialects.payloads import (
    read_payloads,
    read_request,
    read_response,
    system_messages,
    with_prompt,
)
from engine.ingest.spans import Kind, Span
from engine.ingest.values import Json, decoded, first, label, mapping

NAME = "GenAI"
PROMPT, COMPLETION, FUNCTIONS = "gen_ai.prompt", "gen_ai.completion", "llm.request.functions"
KIND_ATTRIBUTES = ("traceloop.span.kind", "langsmith.span.kind", "gen_ai.operation.name", "llm.request.type")
MODEL_OPERATIONS = (
    "chat",
    "text_completion",
    "generate_content",
    "completion",
    "llm",
    "responses",
    "response",
)
INPUT_ATTRIBUTES = ("gen_ai.input.messages", "gcp.vertex.agent.llm_request", PROMPT, "traceloop.entity.input")
OUTPUT_ATTRIBUTES = (
    "gen_ai.output.messages",
    "gcp.vertex.agent.llm_response",
    COMPLETION,
    "traceloop.entity.output",
    "final_result",
)
ARGUMENT_ATTRIBUTES = ("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "tool_arguments")
RESULT_ATTRIBUTES = ("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "tool_response")
_MARKS = (
    *KIND_ATTRIBUTES,
    "gen_ai.system",
    "gen_ai.tool.name",
    "gen_ai.input.messages",
    f"{PROMPT}.0.role",
    "gen_ai.request.model",
)


def applies(attributes: Json) -> bool:
    return any(key in attributes for key in _MARKS)


def read(span: Span, attributes: Json, histories: Histories) -> None:
    span.kind = _kind(attributes)
    given, returned = first(attributes, *INPUT_ATTRIBUTES), first(attributes, *OUTPUT_ATTRIBUTES)
    if span.kind == "tool":
        span.name = label(first(attributes, "gen_ai.tool.name", "traceloop.entity.name")) or span.name
        if span.name.startswith("(merged"):  # Google ADK's summary of parallel calls
            span.kind = "step"
            return
        given = first(attributes, *ARGUMENT_ATTRIBUTES, "traceloop.entity.input", PROMPT)
        returned = first(attributes, *RESULT_ATTRIBUTES, "traceloop.entity.output", COMPLETION)
        read_payloads(span, given, returned, histories, label(attributes.get("gen_ai.tool.call.id")))
        return
    if span.kind == "model":
        _read_model_call(span, attributes, histories)
    elif not span.parent or attributes.get("gen_ai.operation.name") == "invoke_agent":
        read_payloads(span, given, returned, histories)
    if span.inputs and (prompt := attributes.get("gen_ai.system_instructions")):
        blocks = decoded(prompt)
        span.inputs = with_prompt(
            system_messages(blocks if isinstance(blocks, list) else prompt), span.inputs
        )


def _kind(attributes: Json) -> Kind:
    operations = [label(attributes.get(key)).lower() for key in KIND_ATTRIBUTES if key in attributes]
    if "execute_tool" in operations or "tool" in operations:
        return "tool"
    if operations:
        return "model" if any(operation in MODEL_OPERATIONS for operation in operations) else "step"
    if "gen_ai.tool.name" in attributes:
        return "tool"
    is_call = first(attributes, "gen_ai.request.model", "gen_ai.input.messages", f"{PROMPT}.0.role")
    return "model" if is_call else "step"


def _read_model_call(span: Span, attributes: Json, histories: Histories) -> None:
    lists = numbered(attributes, PROMPT, COMPLETION, FUNCTIONS)
    if sent := in_order(lists[PROMPT]):
        sent = [flat if "role" in flat else flat | {"role": "user"} for flat in sent]
        span.inputs = histories.messages(span.session or span.trace, sent, read_flat_message)
    else:
        read_request(span, first(attributes, *INPUT_ATTRIBUTES), histories)
    if said := in_order(lists[COMPLETION]):
        span.outputs = join_replies([message for flat in said for message in read_flat_message(flat)])
    else:
        read_response(span, first(attributes, *OUTPUT_ATTRIBUTES))
    definitions = attributes.get("gen_ai.tool.definitions") or list(map(nested, in_order(lists[FUNCTIONS])))
    definitions = definitions or mapping(attributes.get("model_request_parameters")).get("function_tools")
    span.tools = histories.tools(definitions) or span.tools
    previous = first(attributes, "gen_ai.request.previous_response_id", "gen_ai.request.previous_response.id")
    span.previous_response_id = label(previous) or span.previous_response_id
    if (response_id := label(attributes.get("gen_ai.response.id"))).startswith("resp"):
        span.response_id = response_id
