"""Finding the conversation that is most like a failing one, and went well."""

from dataclasses import dataclass

from engine.text.words import keywords
from store import healthy, trajectories
from store.database import Database
from store.records.issue import Evidence
from store.records.trajectory import Trajectory

MOST_WORDS = 16


@dataclass
class Counterpart:
    trajectory: int
    turns: list[int]  # keys of the turns at the same point as the failure
    likeness: str


def healthy_counterpart(db: Database, evidence: Evidence, tool: str | None = None) -> Counterpart | None:
    """`tool` is the issue's own, for a failure that lies in not calling it."""
    failing = trajectories.get(db, evidence.trajectory)
    words = list(dict.fromkeys(keywords(failing.request[:200])))[:MOST_WORDS]
    tool = _tool_at(failing, evidence.turns) or tool
    if (key := healthy.most_like(db, failing.key, words, tool)) is None:
        return None
    other = trajectories.get(db, key)
    same_step = [step.result or step.turn for step in other.steps() if step.call.name == tool]
    replies = [turn for turn in other.turns if turn.role == "ai"]
    likeness = f"It calls {tool}" if same_step else "It has the closest request and tools"
    turns = [turn.key for turn in same_step[:1] or replies[-1:]]
    return Counterpart(key, turns, f"{likeness}, and has no finding, error or bad feedback.")


def _tool_at(trajectory: Trajectory, turn_keys: list[int]) -> str | None:
    turns = (trajectory.turns[at] for at in trajectory.positions(turn_keys))
    names = (turn.tool_name or (turn.tool_calls[0].name if turn.tool_calls else None) for turn in turns)
    return next(filter(None, names), None)
