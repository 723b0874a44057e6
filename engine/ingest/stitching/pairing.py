"""Messages as turns, with each tool result tied to its call even where ids are reused or missing."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct
from msgspec.structs import astuple

from engine.ingest.spans import Message, Span
from store.records.trajectory import ToolCall, Turn

RECENT_CALLS = 200


class Slot(Struct, gc=False, eq=False):
    """A tool call, and all that is found to belong to it."""

    call: ToolCall  # with an id that is unique in the trajectory
    given_id: str
    at: int  # the place of the turn that made it
    result: Turn | None = None
    result_at: int = 0
    made_at: datetime | None = None
    span: Span | None = None
    inner: list[Turn] | None = None  # a sub-agent's


class CallIds:
    """Keeps the export's ids, except those that are missing or taken."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def unique(self, call: ToolCall) -> ToolCall:
        name, number = call.id, len(self._taken)
        while not name or name in self._taken:
            number += 1
            name = f"{call.id or 'call'}~{number}"
        self._taken.add(name)
        return call if name == call.id else ToolCall(call.name, call.args, name)


def paired_turns(messages: Iterable[Message], ids: CallIds) -> tuple[list[Turn], list[Slot]]:
    turns: list[Turn] = []
    slots: list[Slot] = []
    waiting: list[Slot] = []
    for at, m in enumerate(messages):
        turn = Turn(
            m.role, m.text, (), m.tool_name, None, m.error, m.error, m.agent, None, m.thinking, m.media
        )
        if m.details:
            (
                turn.started_at,
                turn.latency_ms,
                turn.input_tokens,
                turn.output_tokens,
                turn.model,
                turn.finish_reason,
            ) = astuple(m.details)
        if m.calls:
            made = [Slot(ids.unique(call), call.id, at) for call in m.calls]
            turn.tool_calls = tuple([slot.call for slot in made])
            slots += made
            waiting = made + waiting[:RECENT_CALLS]
        elif m.role == "tool" and (slot := _answered(m, waiting, slots)):
            waiting.remove(slot)
            slot.result, slot.result_at = turn, at
            turn.call_id, turn.tool_name = slot.call.id, slot.call.name or m.tool_name
        if m.agent and waiting:
            turn.parent_call_id = next(
                (s.call.id for s in waiting if s.at < at and not turns[s.at].agent), None
            )
        turns.append(turn)
    return turns, slots


def _answered(result: Message, waiting: list[Slot], slots: list[Slot]) -> Slot | None:
    """`waiting` has the latest turn's calls first."""
    if result.call_id:
        if len(waiting) == 1 and waiting[0].given_id == result.call_id:
            return waiting[0]
        if same_id := [slot for slot in waiting if slot.given_id == result.call_id]:
            return next((slot for slot in same_id if slot.call.name == result.tool_name), same_id[0])
        if any(slot.given_id == result.call_id for slot in slots[-RECENT_CALLS:]):
            return None  # a second result for one call
    for slot in waiting:
        if slot.call.name == result.tool_name:
            return slot
    return waiting[0] if waiting and (not result.tool_name or waiting[0].at == slots[-1].at) else None


def results_in_call_order(turns: list[Turn]) -> None:
    """Parallel calls finish in any order. Sorts the results that directly follow their calls."""
    for at, turn in enumerate(turns):
        if len(turn.tool_calls) > 1:
            order = {call.id: place for place, call in enumerate(turn.tool_calls)}
            end = at + 1
            while end < len(turns) and turns[end].call_id in order:
                end += 1
            turns[at + 1 : end] = sorted(turns[at + 1 : end], key=lambda result: order[result.call_id or ""])
