"""Turns as text for people to read. Turn numbers are positions, counted from 0, as in exports."""

import msgspec

from store.records.trajectory import ToolCall, Trajectory, Turn

SPEAKERS = {"system": "System", "human": "User", "ai": "Agent", "tool": "Tool"}


def call_text(call: ToolCall) -> str:
    arguments = call.args if isinstance(call.args, str) else msgspec.json.encode(call.args).decode()
    return f"{call.name}({arguments})"


def speaker(turn: Turn) -> str:
    name = f"{turn.tool_name or 'Tool'} result" if turn.role == "tool" else SPEAKERS[turn.role]
    name = f"{turn.agent} › {name}" if turn.agent else name
    return f"{name} (failed)" if turn.failed else name


def turn_text(turn: Turn) -> str:
    """What the turn says, shows and calls."""
    parts = [turn.text, *(f"[{media}]" for media in turn.media), *map(call_text, turn.tool_calls)]
    return "\n".join(part for part in parts if part)


def transcript(trajectory: Trajectory) -> str:
    return "\n\n".join(
        f"[{position}] {speaker(turn)}: {turn_text(turn)}" for position, turn in enumerate(trajectory.turns)
    )
