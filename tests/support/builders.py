"""Short ways to write trajectories in tests."""

import itertools
import json

from store import trajectory_writes
from store.records.trajectory import ToolCall, Trajectory, Turn

_call_numbers = itertools.count()


def system(text, **fields):
    return Turn("system", text, **fields)


def user(text, **fields):
    return Turn("human", text, **fields)


def agent(text, **fields):
    return Turn("ai", text, **fields)


def step(tool, args=None, result="ok", *, failed=False, **result_fields):
    """A call and its result."""
    call_id = f"call-{next(_call_numbers)}"
    text = result if isinstance(result, str) else json.dumps(result)
    return [
        Turn("ai", tool_calls=(ToolCall(tool, args or {}, call_id),)),
        Turn("tool", text, tool_name=tool, call_id=call_id, failed=failed, **result_fields),
    ]


def conversation(conversation_id, *parts, **fields):
    turns = [turn for part in parts for turn in (part if isinstance(part, list) else [part])]
    for key, turn in enumerate(turns):
        turn.key = key
    return Trajectory(conversation_id, turns, **fields)


def stored(db, *trajectories):
    """Save them, and return them with their keys set."""
    with db.transaction():
        known = [trajectory.key for trajectory in trajectories if trajectory.key]
        new_keys = iter(db.new_keys("trajectory", len(trajectories) - len(known)))
        for trajectory in trajectories:
            trajectory.key = trajectory.key or next(new_keys)
            trajectory.digest = trajectory_writes.digest(trajectory)
        trajectory_writes.write(db, trajectories, known)
    return list(trajectories)
