"""Trajectories as plain JSON values: the shape that exports, examples and evaluator code see."""

from typing import Any

from store.records.trajectory import Trajectory, Turn

_OPTIONAL_FIELDS = (
    "thinking",
    "media",
    "started_at",
    "latency_ms",
    "input_tokens",
    "output_tokens",
    "model",
    "finish_reason",
)


def turn_as_json(turn: Turn) -> dict[str, Any]:
    fields = {
        "role": turn.role,
        "text": turn.text,
        "tool_calls": [{"name": call.name, "args": call.args} for call in turn.tool_calls],
        "tool_name": turn.tool_name,
        "error": turn.error,
        "failed": turn.failed,
        "agent": turn.agent,
    }
    for name in _OPTIONAL_FIELDS:
        if (value := getattr(turn, name)) not in (None, "", ()):
            fields[name] = _as_json(value)
    return fields


def trajectory_as_json(trajectory: Trajectory) -> dict[str, Any]:
    return {
        "id": trajectory.id,
        "started_at": _as_json(trajectory.started_at),
        "turns": [turn_as_json(turn) for turn in trajectory.turns],
        "feedback": [{"key": f.key, "score": f.score, "comment": f.comment} for f in trajectory.feedback],
        "tags": trajectory.tags,
        "metadata": trajectory.metadata,
        "trace_ids": trajectory.trace_ids,
        "tools": [
            {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
            for tool in trajectory.tool_definitions
        ],
    }


def _as_json(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(value)
    return f"{value.isoformat()}Z" if hasattr(value, "isoformat") else value
