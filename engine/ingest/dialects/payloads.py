"""A model call's request and response, or a step's input and output, in whatever envelope they come."""

import re
from typing import Any

from engine.ingest.dialects.history import Histories
from engine.ingest.dialects.messages import (
    ROLES,
    Parser,
    is_definition,
    is_message,
    join_replies,
    read_message,
)
from engine.ingest.dialects.streams import assemble_stream
from engine.ingest.dialects.tools import read_definitions, tool_arguments, tool_result
from engine.ingest.dialects.usage import MODEL_KEYS, USAGE_KEYS, finish_reason, token_counts
from engine.ingest.limits import RefusedError
from engine.ingest.spans import Message, Span
from engine.ingest.values import Json, as_text, decoded, first, label, listed, mapping
from store.records.trajectory import ToolCall

HISTORY_KEYS = ("messages", "contents", "input", "prompt", "prompts", "chat_history")
SYSTEM_KEYS = ("system", "instructions", "system_instruction", "systemInstruction")
QUESTION_KEYS = (
    "messages",
    "input",
    "question",
    "query",
    "prompt",
    "message",
    "task",
    "text",
    "user_input",
    "user_message",
    "new_message",
    "args",
    "kwargs",
    "inputs",
)
ANSWER_KEYS = (
    "messages",
    "output",
    "answer",
    "response",
    "result",
    "text",
    "content",
    "completion",
    "outputs",
)

_SPEAKER = re.compile(r"^(system|user|human|assistant|ai): ", re.I | re.M)


def read_payloads(span: Span, given: Any, returned: Any, histories: Histories, call_id: str = "") -> None:
    """Fill in the span from its input and output, which mean what its kind says."""
    if span.kind == "model":
        read_request(span, given, histories)
        read_response(span, returned, histories.produced)
    elif span.kind == "tool":
        span.result = tool_result(returned, histories.produced)
        span.call = ToolCall(span.name, tool_arguments(given), call_id)
    else:
        span.inputs, span.outputs = asked(decoded(given)), answered(decoded(returned))


def read_request(span: Span, request: Any, histories: Histories) -> None:
    request = decoded(request)
    prompt: list[Message] = []
    if isinstance(request, dict) and not is_message(request):
        if "messages" not in request:
            request = mapping(request.get("kwargs")) | request
        settings = mapping(request.get("config")) | request if "config" in request else request
        if len(settings) > 1:
            prompt = system_messages(first(settings, *SYSTEM_KEYS))
            span.tools = histories.tools(first(settings, "tools", "functions")) or span.tools
            span.model = span.model or label(request.get("model")) or None
            span.previous_response_id = label(request.get("previous_response_id"))
        request = first(request, *HISTORY_KEYS) or next(iter(listed(request.get("args"))), None)
        if isinstance(request, str):
            request = (
                inner if isinstance(inner := decoded(request), list) and _are_messages(inner) else request
            )
    if isinstance(request, list) and request and isinstance(request[0], list) and not _is_pair(request[0]):
        request = request[0]  # LangChain's batch of one
    if isinstance(request, list) and len(request) == 1 and isinstance(request[0], str):
        request = request[0]
    if isinstance(request, str):
        history = _prompt_messages(request)
    elif isinstance(request, list) and not _are_messages(request):
        # Gemini lets a lone message leave its role out.
        history = read_message({"role": "user", "content": mapping(request[0]).get("parts") or request})
    else:
        values = request if isinstance(request, list) else [request] if is_message(request) else []
        history = histories.messages(span.session or span.trace, values)
        if values and not span.tools and is_definition(values[-1]):
            span.tools = histories.tools([value["content"] for value in values if is_definition(value)])
    span.inputs = with_prompt(prompt, history) if prompt else history


def with_prompt(prompt: list[Message], history: Any) -> list[Message]:
    return [message for message in prompt if message not in history[:2]] + list(history)


def system_messages(value: Any) -> list[Message]:
    if not value:
        return []
    return read_message({"role": "system", "content": value})


def read_response(span: Span, response: Any, parse: Parser = read_message) -> None:
    response = assemble_stream(response) or _structured(response)
    if isinstance(response, dict) and response.keys() == {"output"}:
        response = assemble_stream(response["output"]) or _structured(response["output"])
    if isinstance(response, dict):
        response = _open_response(span, response)
    if isinstance(response, list) and response and _are_messages(response):
        messages = [message for value in response for message in read_message(_as_reply(value))]
    elif is_message(response):
        messages = parse(response)
    elif isinstance(response, list) and response and is_message(mapping(response[0]).get("message")):
        messages = read_message(_open_response(span, {"choices": response}))
    else:
        messages = read_message({"role": "assistant", "content": response}) if response else []
    span.outputs = join_replies(messages) if len(messages) > 1 else messages


def read_usage(span: Span, usage: Json) -> None:
    if usage and any(counts := token_counts(usage)):
        span.input_tokens, span.output_tokens = counts


def _structured(response: Any) -> Any:
    """Decoded, unless it is a reply that merely is JSON."""
    value = decoded(response)
    if value is response or isinstance(value, str):
        return value
    sample = value[0] if isinstance(value, list) and value else value
    known = ("choices", "generations", "candidates", "content", "output", "message", "toolCallId", "type")
    is_envelope = is_message(sample) or (isinstance(sample, dict) and any(key in sample for key in known))
    return value if is_envelope else response


def _open_response(span: Span, response: Json) -> Any:
    if "generations" in response:
        _read_measures(span, mapping(response.get("llm_output") or response.get("llmOutput")))
        choice = response["generations"]
        while isinstance(choice, list):
            choice = choice[0] if choice else {}
        choice = mapping(choice)
        if about := choice.get("generation_info") or choice.get("generationInfo"):
            span.finish_reason = finish_reason(mapping(about)) or span.finish_reason
        return choice.get("message") or choice.get("text")
    _read_measures(span, response)
    if response.get("object") == "response" or isinstance(response.get("output"), list):
        span.response_id = label(response.get("id"))
        span.previous_response_id = label(response.get("previous_response_id")) or span.previous_response_id
        if span.inputs and span.inputs[0].role != "system":
            span.inputs = with_prompt(system_messages(response.get("instructions")), span.inputs)
        span.tools = span.tools or read_definitions(response.get("tools"))
    if failure := response.get("error"):
        span.error = span.error or as_text(mapping(failure).get("message") or failure)
        return None
    if choices := listed(response.get("choices") or response.get("candidates")):
        choice = mapping(choices[0])
        span.finish_reason = finish_reason(choice) or span.finish_reason
        return first(choice, "message", "content", "delta", "text")
    if is_message(response) or "tool_calls" in response:
        return _as_reply(response)
    inner = first(response, "output", "message", "messages", "content", "completion", "text", "response")
    if inner is None:
        return None if not response or response.keys() & {"id", "usage", "choices"} else as_text(response)
    return mapping(inner).get("message", inner) if isinstance(inner, dict) else inner


def _read_measures(span: Span, response: Json) -> None:
    if response:
        span.model = label(first(response, *MODEL_KEYS)) or span.model
        if len(response) > 1:
            span.finish_reason = finish_reason(response) or span.finish_reason
            read_usage(span, mapping(first(response, *USAGE_KEYS)))


def _as_reply(value: Any) -> Any:
    return value if is_message(value) or not isinstance(value, dict) else value | {"role": "assistant"}


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2 and label(value[0]) in ROLES


def _are_messages(values: list[Any]) -> bool:
    return not values or is_message(values[0]) or _is_pair(values[0]) or is_message(values[-1])


def _prompt_messages(prompt: str) -> list[Message]:
    """A plain prompt, or a history that was written out as `role: text` lines."""
    before, *pieces = _SPEAKER.split(prompt)
    if before or not pieces:
        return [Message("human", prompt)] if prompt else []
    pairs = zip(pieces[::2], pieces[1::2], strict=True)
    return [Message(ROLES[role.lower()], text.removesuffix("\n")) for role, text in pairs]


def asked(value: Any) -> list[Message]:
    """What a step was asked: its system prompt, if it has one, and the last message from the user."""
    value = _innermost(value, QUESTION_KEYS)
    if isinstance(value, str):
        return [Message("human", value)] if value else []
    values = value if isinstance(value, list) else [value]
    prompt = [message for message in _leniently(values[:1]) if message.role == "system"]
    return prompt + [message for message in _leniently(values[-1:]) if message.role == "human"]


def answered(value: Any) -> list[Message]:
    value = _innermost(value, ANSWER_KEYS)
    if isinstance(value, str):
        return [Message("ai", value)] if value else []
    last = value[-1:] if isinstance(value, list) else [value]
    return [message for message in _leniently(last) if message.role == "ai"][-1:]


def _innermost(value: Any, keys: tuple[str, ...]) -> Any:
    while True:
        if isinstance(value, dict) and not is_message(value):
            value = next((value[key] for key in keys if value.get(key)), None)
        elif isinstance(value, list) and value and not _are_messages(value):
            value = value[0]
        else:
            return value


def _leniently(values: list[Any]) -> list[Message]:
    """A step's input and output are the application's own, so they may hold anything."""
    try:
        return [m for value in values if is_message(value) or _is_pair(value) for m in read_message(value)]
    except RefusedError:
        return []
