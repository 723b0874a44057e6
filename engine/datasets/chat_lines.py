"""Turns as OpenAI chat messages that the API accepts: each tool call is followed by its one result."""

import re
from typing import Any

import msgspec

from engine.text.masking import Hide
from store.records.trajectory import ToolDefinition, Trajectory, Turn

ROLES = {"system": "system", "human": "user", "ai": "assistant"}
NO_RESULT = "[no result was recorded]"


def chat_messages(trajectory: Trajectory, length: int, hide: Hide) -> list[dict[str, Any]]:
    """The first `length` turns, without sub-agents' turns or results that answer no call."""
    turns = [turn for turn in trajectory.turns[:length] if not turn.agent]
    results = {turn.call_id: turn for turn in turns if turn.role == "tool"}
    messages: list[dict[str, Any]] = []
    for turn in turns:
        text = hide(_content(turn))
        if turn.role == "ai" and turn.tool_calls:
            calls = {f"call_{len(messages)}_{index}": call for index, call in enumerate(turn.tool_calls)}
            requests = [
                {
                    "id": call_id,
                    "type": "function",
                    "function": {
                        "name": _function_name(hide(call.name)),
                        "arguments": _arguments(hide(call.args)),
                    },
                }
                for call_id, call in calls.items()
            ]
            messages.append({"role": "assistant", "content": text or None, "tool_calls": requests})
            for call_id, call in calls.items():
                result = hide(_content(results[call.id])) if call.id in results else NO_RESULT
                messages.append({"role": "tool", "tool_call_id": call_id, "content": result})
        elif turn.role != "tool" and text:
            messages.append({"role": ROLES[turn.role], "content": text})
    return messages


def chat_tool(tool: ToolDefinition, hide: Hide) -> dict[str, Any]:
    function = {
        "name": _function_name(hide(tool.name)),
        "description": hide(tool.description),
        "parameters": hide(tool.parameters or {"type": "object", "properties": {}}),
    }
    return {"type": "function", "function": function}


def _content(turn: Turn) -> str:
    return "\n".join(filter(None, [turn.text, *(f"[{media}]" for media in turn.media)]))


def _function_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64] or "tool"


def _arguments(arguments: Any) -> str:
    return arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()
