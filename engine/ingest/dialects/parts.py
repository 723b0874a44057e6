"""The parts of a message's content: text, thinking, media, tool calls and tool results."""

import mimetypes
import re
from typing import Any

from engine.ingest.spans import Message
from engine.ingest.values import Json, as_text, decoded, first, is_set, label, mapping, shallow
from store.records.trajectory import ToolCall

TEXT_TYPES = ("text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal", "user-prompt")
THINKING_TYPES = ("thinking", "reasoning", "redacted_thinking", "redacted-reasoning", "reasoning_content")
CALL_TYPES = ("tool_use", "tool_call", "tool-call", "function_call", "invalid_tool_call", "function")
RESULT_TYPES = (
    "tool_result",
    "tool-result",
    "tool_call_response",
    "function_call_output",
    "tool-return",
    "tool-error",
    "function_result",
)
MEDIA_KINDS = ("image", "audio", "video", "document", "file")
MEDIA_TYPES = ("blob", "uri", "binary", "media")
MEDIA_KEYS = ("inline_data", "inlineData", "file_data", "fileData", "image", "document", "video")
SILENT_TYPES = ("step-start", "source", "source-url", "source-document", "item_reference", "cache_point")
WRAPPED_RESULTS = ("text", "json", "error-text", "error-json", "content")
# Gemini and Bedrock name a part by its only key.
KEYED_CALLS = ("function_call", "functionCall", "toolUse")
KEYED_RESULTS = ("function_response", "functionResponse", "toolResult")

_DATA_URL = re.compile(r"(?:data:|@@@langfuseMedia:type=)([\w.+-]+/[\w.+-]+)")
# What OpenTelemetry's instrumentation of the Agents SDK writes in place of a call.
_PRINTED_CALL = re.compile(
    r"ResponseFunctionToolCall\(arguments='(.*?)', call_id='([\w-]+)', name='([\w.-]+)'"
)
_MIME_KEYS = ("media_type", "mediaType", "mime_type", "mimeType")


class Content:
    """What has been read of one message so far."""

    __slots__ = ("calls", "media", "results", "texts", "thoughts")

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.thoughts: list[str] = []
        self.media: list[str] = []
        self.calls: list[ToolCall] = []
        self.results: list[Message] = []

    def add(self, part: Any) -> None:
        if not isinstance(part, dict):
            self.texts.append(as_text(part))
            return
        kind = label(first(part, "type", "part_kind", "block_type"))
        if kind in THINKING_TYPES or part.get("thought") is True or "reasoningContent" in part:
            self.thoughts.append(_thought(part))
        elif kind in TEXT_TYPES or kind == "system-prompt" or (not kind and label(part.get("text"))):
            text = as_text(first(part, "text", "content", "refusal"))
            if printed := _PRINTED_CALL.match(text):
                self.calls.append(
                    ToolCall(printed[3], read_arguments(printed[1].replace("\\\\", "\\")), printed[2])
                )
            else:
                self.texts.append(text)
        elif kind in CALL_TYPES or kind.endswith(("_tool_use", "_tool_call")):
            self.calls.append(read_call(part))
        elif kind in RESULT_TYPES or kind.endswith(("_tool_result", "_tool_call_response")):
            self.results.append(read_result(part))
        elif kind.startswith("tool-") or kind == "dynamic-tool":
            self._add_invocation(mapping(part.get("toolInvocation")) or part, kind.removeprefix("tool-"))
        elif call := mapping(first(part, *KEYED_CALLS)):
            self.calls.append(read_call(call))
        elif result := mapping(first(part, *KEYED_RESULTS)):
            self.results.append(read_result(result))
        elif placeholder := media_placeholder(part, kind):
            self.media.append(placeholder)
        elif not kind and "toolName" in part:
            self.calls.append(read_call(part))
        elif kind not in SILENT_TYPES and not kind.startswith("data-") and not _is_blank(part):
            self.texts.append(as_text(part))

    def _add_invocation(self, part: Json, name: str) -> None:
        """The AI SDK's interface keeps a call and its result in one part."""
        call = read_call({"name": name} | part if "toolName" not in part else part)
        self.calls.append(call)
        if part.get("state") in ("output-error", "output-denied"):
            text = as_text(part.get("errorText")) or "The call was denied."
            self.results.append(Message("tool", text, (), call.id or None, call.name, error=True))
        elif part.get("state") in ("output-available", "result") or "output" in part:
            self.results.append(read_result(part))


def read_call(call: Json) -> ToolCall:
    body = call.get("function") or call.get("custom")
    if not isinstance(body, dict):
        body = call
    arguments = first(body, "arguments", "args", "input", "tool_kwargs", "rawInput", "action")
    return ToolCall(
        label(first(body, "name", "toolName", "tool_name")),
        read_arguments(arguments),
        label(first(call, "call_id", "toolCallId", "tool_call_id", "toolUseId", "id", "callId")),
    )


def read_arguments(arguments: Any) -> Any:
    if isinstance(arguments, str):
        arguments = decoded(arguments)
        if isinstance(arguments, str):  # encoded twice, or not JSON at all
            arguments = decoded(arguments)
    return {} if arguments is None else shallow(arguments)


def read_result(part: Json) -> Message:
    value = first(part, "response", "result", "output", "content", "error")
    failed = reports_error(part) or part.get("type") == "tool-error"
    if isinstance(value, dict) and value.get("type") in WRAPPED_RESULTS and "value" in value:
        failed, value = failed or value["type"].startswith("error"), value["value"]
    elif isinstance(value, dict) and value.get("type") == "execution-denied":
        failed, value = True, value.get("reason") or "The call was denied."
    elif isinstance(value, str) and value.startswith('{"type": "function_result"'):
        value = mapping(value).get("result", value)
    text, media = result_content(value)
    call_id = first(part, "tool_use_id", "call_id", "toolCallId", "tool_call_id", "toolUseId", "id")
    name = label(first(part, "name", "toolName", "tool_name"))
    return Message("tool", text, (), label(call_id) or None, name or None, failed, media=media)


def result_content(value: Any) -> tuple[str, tuple[str, ...]]:
    """A result's text and media. A list is content blocks only if each item is one; otherwise it is data."""
    if isinstance(value, dict) and "content" in value and not value.get("isError"):
        is_envelope = value.keys() <= {"content", "isError", "structuredContent", "meta", "_meta"}
        if is_envelope and _are_blocks(value["content"]):
            value = value["content"]
    if not _are_blocks(value):
        return as_text(value), ()
    content = Content()
    for block in value:
        content.add({"text": as_text(block["json"])} if "json" in block else block)
    return "\n".join(content.texts), tuple(content.media)


def reports_error(record: Json) -> bool:
    return record.get("status") == "error" or is_set(record.get("is_error") or record.get("isError"))


def media_placeholder(part: Json, kind: str) -> str:
    """Such as "image/png", or "image" where the export does not say more. Empty if it is not media."""
    key = next((key for key in MEDIA_KEYS if part.get(key)), "")
    family = next((family for family in MEDIA_KINDS if family in kind or family in key), "")
    if not (family or key or kind in MEDIA_TYPES):
        return ""
    holders = [part, *(value for value in part.values() if isinstance(value, dict))]
    holders += [inner for holder in holders[1:] for inner in holder.values() if isinstance(inner, dict)]
    for holder in holders:
        if mime_type := label(first(holder, *_MIME_KEYS)):
            return mime_type[:100]
        for value in holder.values():
            if isinstance(value, str) and (found := _DATA_URL.match(value)):
                return found[1]
    if family == "file" and (guess := mimetypes.guess_type(label(first(holders[-1], "filename")))[0]):
        return guess
    return label(part.get("modality"))[:100] or family or "file"


def _are_blocks(value: Any) -> bool:
    return bool(value) and isinstance(value, list) and all(map(_is_block, value))


def _is_block(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    if (kind := item.get("type")) is None:
        return len(item) == 1 and item.keys() <= {"text", "json", "image"}
    if kind in TEXT_TYPES:
        return "text" in item or item.keys() == {"type", "content"}
    has_data = bool(item.keys() & {"source", "data", "image_url", "base64", "file_data"})
    return has_data and bool(media_placeholder(item, label(kind)))


def _thought(part: Json) -> str:
    part = mapping(mapping(part.get("reasoningContent")).get("reasoningText")) or part
    for key in ("thinking", "reasoning", "text", "content", "summary", "reasoning_content"):
        if thought := part.get(key):
            pieces = thought if isinstance(thought, list) else [thought]
            return "\n".join(as_text(p.get("text") if isinstance(p, dict) else p) for p in pieces)
    return ""


def _is_blank(part: Json) -> bool:
    return not any(value for key, value in part.items() if "ignature" not in key and key != "cachePoint")
