"""The Vercel AI SDK's own attributes, up to version 6. Later versions follow the GenAI conventions."""

from engine.ingest.dialects.history import Histories
from engine.ingest.dialects.messages import read_message
from engine.ingest.dialects.payloads import read_payloads, read_request
from engine.ingest.spans import Span
from engine.ingest.values import Json, first, label

NAME = "Vercel AI SDK"


def applies(attributes: Json) -> bool:
    return "ai.operationId" in attributes


def read(span: Span, attributes: Json, histories: Histories) -> None:
    operation = label(attributes["ai.operationId"])
    text = first(attributes, "ai.response.text", "ai.response.object", "ai.result.text")
    if operation == "ai.toolCall":
        span.kind, span.name = "tool", label(attributes.get("ai.toolCall.name"))
        given = first(attributes, "ai.toolCall.args", "ai.toolCall.input")
        returned = first(attributes, "ai.toolCall.result", "ai.toolCall.output")
        read_payloads(span, given, returned, histories, label(attributes.get("ai.toolCall.id")))
    elif operation.endswith((".doGenerate", ".doStream")):
        span.kind = "model"
        read_request(span, attributes.get("ai.prompt.messages"), histories)
        span.tools = histories.tools(attributes.get("ai.prompt.tools"))
        reply = {
            "content": text,
            "tool_calls": first(attributes, "ai.response.toolCalls", "ai.result.toolCalls"),
            "reasoning": attributes.get("ai.response.reasoning"),
        }
        if any(reply.values()):
            span.outputs = read_message(reply | {"role": "assistant"})
    else:
        read_payloads(span, attributes.get("ai.prompt"), {"text": text}, histories)
