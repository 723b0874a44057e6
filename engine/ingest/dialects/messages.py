"""One message of any SDK: OpenAI Chat and Responses, Anthropic, LangChain, Gemini, OpenTelemetry, AI SDK."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from engine.ingest.dialects.parts import (
    Content,
    read_call,
    read_result,
    reports_error,
    result_content,
)
from engine.ingest.dialects.usage import message_details
from engine.ingest.limits import RefusedError
from engine.ingest.spans import Message
from engine.ingest.values import Json, as_text, first, label, labels, listed, mapping
from store.vocabulary import Role

Parser = Callable[[Any], list[Message]]

_ROLE_NAMES: dict[Role, str] = {
    "system": "system developer",
    "human": "user human customer client visitor",
    "ai": "assistant ai model agent bot chatbot gpt tool-call tool_call function_call",
    "tool": "tool function tool-response tool_response tool_result observation ipython",
}
ROLES: dict[str, Role] = {name: role for role, names in _ROLE_NAMES.items() for name in names.split()}
ROLE_KEYS = ("role", "from", "speaker", "sender", "author", "type")
CONTENT_KEYS = ("parts", "content", "contents", "text", "value", "message", "blocks")
# A message with no other keys than these needs no further look.
_PLAIN_KEYS = {"role", "content", "type", "id", "name", "tool_call_id", "tool_calls"}
_BODY_KEYS = frozenset((*CONTENT_KEYS, "data"))
_ITEM_ENDINGS = ("_call", "_call_output", "_call_result", "reasoning")


def is_message(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if "role" in value or ("lc" in value and "kwargs" in value) or ("kind" in value and "parts" in value):
        return True
    if _is_item(value):
        return True
    return not _BODY_KEYS.isdisjoint(value) and _role(value) is not None


def is_definition(value: Any) -> bool:
    """Langfuse lists the tools that a call was given among its messages."""
    if not isinstance(value, dict) or not isinstance(body := value.get("content"), dict):
        return False
    return "tool_call_id" not in value and (body.get("type") == "function" or "input_schema" in body)


def read_messages(values: Iterable[Any]) -> list[Message]:
    """A list of messages. Items that together were one reply become one message."""
    messages: list[Message] = []
    after_item = False
    for value in values:
        read = read_message(value)
        is_item = isinstance(value, dict) and "role" not in value and _is_item(value)
        if (is_item or after_item) and read and messages and _continues(messages[-1], read[0]):
            messages[-1] = joined(messages[-1], read[0])
            read = read[1:]
        elif read and read[0].tool_name and read[0].role == "ai":
            read = [_named_speaker(message, messages) for message in read]
        messages += read
        after_item = is_item
    return messages


def join_replies(messages: Sequence[Message]) -> list[Message]:
    """The same for a model call, in which instrumentations write a reply's calls as messages of their own."""
    result: list[Message] = []
    for message in messages:
        if message.role != "ai":
            result.append(message)
        elif message.tool_name:
            result.append(_named_speaker(message, result))
        elif result and result[-1].role == "ai" and _continues(result[-1], message):
            result[-1] = joined(result[-1], message)
        else:
            result.append(message)
    return result


def _named_speaker(message: Message, before: list[Message]) -> Message:
    """One whose role was a name is a result if a tool of that name was just called."""
    reply = next((earlier for earlier in reversed(before) if earlier.role != "tool"), None)
    if reply and any(call.name == message.tool_name for call in reply.calls):
        return replace(message, role="tool")
    return replace(message, tool_name=None)


def joined(one: Message, other: Message) -> Message:
    return replace(
        one,
        text=one.text or other.text,
        calls=one.calls + other.calls,
        thinking="\n".join(filter(None, (one.thinking, other.thinking))),
        media=one.media + other.media,
        details=other.details or one.details,
    )


def read_message(value: Any) -> list[Message]:
    """Usually one message. Results, and the steps of a reply that spans several, are each their own."""
    if not isinstance(value, dict):
        return _bare_message(value)
    if "kwargs" in value and "lc" in value:
        path, value = value.get("id"), mapping(value["kwargs"])
        if "type" not in value and isinstance(path, list) and path:
            value = {"type": path[-1]} | value
    elif "data" in value and isinstance(value["data"], dict) and "content" not in value:
        value = {"type": value.get("type")} | value["data"]
    if "role" not in value and _is_item(value):
        return _response_item(value)
    name = value.get("role") or value.get("type")
    if not (role := ROLES.get(name) if isinstance(name, str) else None):
        role = _role(value)
        if value.get("from") == "function_call" and (written := _written_calls(value.get("value"))):
            return [Message("ai", calls=written)]
    text = value.get("content")
    if role and isinstance(text, str) and value.keys() <= _PLAIN_KEYS:
        if role == "tool":
            call_id, tool_name = value.get("tool_call_id") or value.get("id"), value.get("name")
            return [Message(role, text, (), label(call_id) or None, label(tool_name) or None)]
        return [Message(role, text, _calls(value) if "tool_calls" in value else ())]
    if role is None:
        if "kind" in value and "parts" in value:
            return _pydantic_ai_message(value)
        if value.get("type") in ("remove", "RemoveMessage", "item_reference", "compaction", "mcp_list_tools"):
            return []
        if not label(value.get("role")):
            raise RefusedError("A message has no role.")
        if "tool_call_id" not in value:  # frameworks put an agent's or a tool's name there
            return [replace(m, tool_name=label(value["role"])) for m in _spoken_messages("ai", value)]
        role = "tool"
    return _tool_messages(value) if role == "tool" else _spoken_messages(role, value)


def _role(value: Json) -> Role | None:
    name = first(value, *ROLE_KEYS)
    name = label(name.get("role") if isinstance(name, dict) else name)
    name = unicodedata.normalize("NFKC", name).strip(" .:").lower()
    return ROLES.get(name.removeprefix("messagerole.").removesuffix("chunk").removesuffix("message"))


def _bare_message(value: Any) -> list[Message]:
    if isinstance(value, str):
        return [Message("human", value)]
    if isinstance(value, list) and len(value) == 2 and label(value[0]) in ROLES:
        return read_message({"role": value[0], "content": value[1]})
    raise RefusedError("A message is not an object with a role.")


def _calls(value: Json) -> tuple[Any, ...]:
    return tuple([read_call(call) for call in listed(value.get("tool_calls")) if isinstance(call, dict)])


def _written_calls(text: Any) -> tuple[Any, ...]:
    """ShareGPT has a call, or a list of them, as JSON in the message's text."""
    return _calls({"tool_calls": listed(text) or [mapping(text) or None]})


def _tool_messages(value: Json) -> list[Message]:
    if is_definition(value):
        return []
    body = first(value, *CONTENT_KEYS)
    if isinstance(body, list):
        content = Content()
        for part in body:
            content.add(part)
        if content.results:
            return content.results
    text, media = result_content(body)
    call_id = first(value, "tool_call_id", "call_id", "toolCallId", "tool_use_id")
    call_id = call_id or next(iter(labels(value.get("tool_call_ids"))), None)
    call_id = call_id or mapping(value.get("additional_kwargs")).get("tool_call_id")
    return [
        Message(
            "tool",
            text or (as_text(value["error"]) if isinstance(value.get("error"), str) else ""),
            call_id=label(call_id or ("type" not in value and value.get("id"))) or None,
            tool_name=label(first(value, "tool_name", "name", "toolName")) or None,
            error=_failed(value),
            media=media or labels(value.get("media")),
            agent=_agent(value),
            details=message_details(value),
        )
    ]


def _spoken_messages(role: Role, value: Json) -> list[Message]:
    body = first(value, *CONTENT_KEYS)
    if isinstance(body, dict) and isinstance(body.get("parts"), list):
        body = body["parts"]
    steps = [Content()]
    for part in body if isinstance(body, list) else [body]:
        step = steps[-1]
        if role == "ai" and isinstance(part, dict) and _starts_step(step, part):
            steps.append(step := Content())
        step.add(part)
    last, extra = steps[-1], mapping(value.get("additional_kwargs"))
    calls = _calls(value) or _calls(extra) or _calls({"tool_calls": value.get("toolCalls")})
    if calls:  # LangChain lists the calls both here and among the content
        last.calls = list(calls)
    elif older := mapping(value.get("function_call") or extra.get("function_call")):
        last.calls.append(read_call(older))
    last.calls += _calls({"tool_calls": value.get("invalid_tool_calls")})
    if not last.thoughts:
        for holder in (value, extra):
            if thought := first(holder, "reasoning_content", "reasoning", "thinking"):
                last.add({"type": "thinking"} | (thought if isinstance(thought, dict) else {"text": thought}))
    last.texts.append(label(value.get("refusal")))
    last.media += labels(value.get("media"))
    last.media += ["audio"] * bool(value.get("audio"))
    messages: list[Message] = []
    for step in steps:
        text = "\n".join(filter(None, step.texts))
        thinking = "\n".join(filter(None, step.thoughts))
        said = Message(role, text, tuple(step.calls), thinking=thinking, media=tuple(step.media))
        said.agent = _agent(value)
        if step is last:
            said.error, said.details = _failed(value), message_details(value)
        has_content = text or thinking or step.calls or step.media
        own = [said] if has_content or (len(steps) == 1 and not step.results) else []
        messages += own + step.results if role == "ai" else step.results + own
    return messages


def _starts_step(step: Content, part: Json) -> bool:
    kind = label(part.get("type"))
    if kind == "step-start":
        return True
    return bool(step.results) and (kind in ("text", "reasoning", "thinking", "tool_call", "server_tool_use"))


def _failed(value: Json) -> bool:
    return reports_error(value) or value.get("error") not in (
        None,
        False,
        "",
        "false",
        "False",
        "FALSE",
        "0",
        {},
    )


def _agent(value: Json) -> str | None:
    """Only Tracesift's own export, whose turns have `failed`, uses this key for sub-agents alone."""
    return (label(value.get("agent")) or None) if "failed" in value else None


def _is_item(value: Json) -> bool:
    return isinstance(kind := value.get("type"), str) and kind.endswith(_ITEM_ENDINGS)


def _continues(reply: Message, following: Message) -> bool:
    return reply.role == following.role == "ai" and not (following.text and (reply.text or reply.calls))


def _response_item(item: Json) -> list[Message]:
    kind = item["type"]
    if kind.endswith(("_output", "_result")):
        return [read_result(item)]
    if kind.endswith("reasoning"):
        content = Content()
        content.add(item | {"type": "reasoning"})
        return [Message("ai", thinking=content.thoughts[0])]
    hosted = {
        "name": kind.removesuffix("_call"),
        "arguments": {k: item[k] for k in ("queries", "code") if k in item},
    }
    call = read_call(item if "name" in item or "function" in item else hosted | item)
    if "action" in item and "name" not in item:
        call = read_call({"name": call.name, "id": call.id, "action": item["action"]})
    messages = [Message("ai", calls=(call,))]
    if (outcome := first(item, "output", "results", "outputs", "error")) is not None:  # the API ran it itself
        messages.append(Message("tool", as_text(outcome), (), call.id or None, error=bool(item.get("error"))))
    return messages


def _pydantic_ai_message(value: Json) -> list[Message]:
    """Pydantic AI's own history, in which one request holds the prompt, the question and any results."""
    if value["kind"] == "response":
        return _spoken_messages("ai", value)
    messages = []
    for part in map(mapping, listed(value["parts"])):
        if part.get("tool_name"):
            messages.append(replace(read_result(part), error=part.get("part_kind") == "retry-prompt"))
        else:
            messages += _spoken_messages(
                "system" if part.get("part_kind") == "system-prompt" else "human", part
            )
    return messages
