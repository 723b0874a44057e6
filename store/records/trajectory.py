"""A whole conversation in one shape.

These are msgspec structs, not pydantic models, because imports and runs make millions of them.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from store.vocabulary import Role


class ToolCall(Struct, gc=False):
    name: str
    args: Any  # parsed JSON, or the raw string where the model sent something that is not JSON
    id: str = ""  # unique in its trajectory


class ToolDefinition(Struct, gc=False):
    name: str
    description: str = ""
    parameters: dict[str, Any] | None = None  # a JSON Schema


class Feedback(Struct, gc=False):
    key: str
    score: float | None = None
    comment: str = ""
    source: Literal["import", "review"] = "import"


class Turn(Struct, gc=False):
    role: Role
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_name: str | None = None
    call_id: str | None = None  # on a tool turn, the call that it answers
    error: bool = False  # the export marked it as an error
    failed: bool = False  # that, or a tool result whose content reports a failure
    agent: str | None = None  # set only on a sub-agent's turns
    parent_call_id: str | None = None  # the call that ran that sub-agent
    thinking: str = ""
    media: tuple[str, ...] = ()  # placeholders, such as "image/png"
    started_at: datetime | None = None
    latency_ms: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    model: str | None = None
    finish_reason: str | None = None
    key: int = 0  # what evidence points at: unique in its trajectory, and never changed


class Step(Struct, gc=False):
    """A tool call with its result. `at` and `result_at` are positions in the trajectory's turns."""

    at: int
    turn: Turn
    call: ToolCall
    result_at: int | None = None
    result: Turn | None = None


class Trajectory(Struct, gc=False):
    id: str
    turns: list[Turn]
    key: int = 0  # what everything else points at
    revision: int = 0
    digest: str = ""
    started_at: datetime | None = None
    ended_at: datetime | None = None
    tags: list[str] = []
    trace_ids: list[str] = []
    metadata: dict[str, Any] = {}
    tool_definitions: list[ToolDefinition] = []
    feedback: list[Feedback] = []

    @property
    def request(self) -> str:
        """What the user first said."""
        return next((turn.text for turn in self.turns if turn.role == "human" and turn.text), "")

    def steps(self) -> list[Step]:
        steps: dict[str | None, Step] = {}
        for position, turn in enumerate(self.turns):
            for call in turn.tool_calls:
                steps[call.id] = Step(position, turn, call)
            if turn.role == "tool" and (step := steps.get(turn.call_id)):
                step.result_at, step.result = position, turn
        return list(steps.values())

    def positions(self, turn_keys: Iterable[int]) -> list[int]:
        """Where those turns stand now, in order. A turn that is gone is left out."""
        wanted = set(turn_keys)
        return [position for position, turn in enumerate(self.turns) if turn.key in wanted]


class TrajectorySummary(Struct, gc=False):
    """A trajectory's row in a list."""

    key: int
    id: str
    started_at: datetime | None
    imported_at: datetime
    request: str
    turn_count: int
    call_count: int
    error_count: int
    chars: int
    latency_ms: float | None
    input_tokens: int | None
    output_tokens: int | None
    models: list[str]
    tools: list[str]
    tags: list[str]
    rating: float | None  # its worst feedback, from 0 (bad) to 1 (good)
