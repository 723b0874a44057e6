"""Messages that were flattened into numbered attributes, such as `llm.input_messages.0.message.role`."""

from functools import lru_cache
from typing import Any

from engine.ingest.dialects.messages import read_message
from engine.ingest.spans import Message
from engine.ingest.values import Json, decoded, first

# OpenInference repeats a list's name on each of its items.
_REPEATED_NAMES = ("message", "message_content", "tool_call", "tool")


def numbered(attributes: Json, *prefixes: str) -> dict[str, dict[int, Json]]:
    """For each prefix, the attributes `prefix.N.rest` as {N: {rest: value}}."""
    lists: dict[str, dict[int, Json]] = {prefix: {} for prefix in prefixes}
    for key, value in attributes.items():
        prefix, index, rest = _split(key)
        if prefix in lists:
            items = lists[prefix]
            if index in items:
                items[index][rest] = value
            else:
                items[index] = {rest: value}
    return lists


def in_order(items: dict[int, Json]) -> list[Json]:
    return [items[index] for index in sorted(items)]


def read_flat_message(flat: Json) -> list[Message]:
    message = nested(flat)
    if "function_call_name" in message:
        arguments = message.get("function_call_arguments_json")
        message["function_call"] = {"name": message["function_call_name"], "arguments": arguments}
    content = message.get("content")
    if isinstance(content, str) and content.startswith('[{"') and '"type"' in content:
        if message.get("role") != "tool":  # content blocks, which were written as JSON
            message["content"] = decoded(content)
    elif message.get("contents") and content:
        message["contents"] = None
    if "role" not in message:
        message["role"] = "tool" if first(message, "tool_call_id") else "assistant"
    return read_message(message)


def nested(flat: Json) -> Json:
    tree: Json = {}
    has_lists = False
    for key, value in flat.items():
        *path, leaf = _path(key)
        branch = tree
        for step in path:
            if not isinstance(branch.get(step), dict):
                branch[step] = {}
            branch, has_lists = branch[step], True
        branch[leaf] = value
    return {key: _with_lists(value) for key, value in tree.items()} if has_lists else tree


def _with_lists(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if value and all(key.isdecimal() for key in value):
        return [_with_lists(value[key]) for key in sorted(value, key=int)]
    return {key: _with_lists(item) for key, item in value.items()}


@lru_cache(maxsize=1 << 16)
def _split(key: str) -> tuple[str, int, str]:
    steps = key.split(".")
    at = next((at for at, step in enumerate(steps) if step.isdecimal() and len(step) < 9), None)
    return ("", 0, "") if at is None else (".".join(steps[:at]), int(steps[at]), ".".join(steps[at + 1 :]))


@lru_cache(maxsize=1 << 12)
def _path(key: str) -> list[str]:
    *path, leaf = key.split(".")
    return [*(step for step in path if step not in _REPEATED_NAMES), leaf]
