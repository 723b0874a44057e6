"""The one shape that every vendor's records are read into, and that the ledger keeps."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from store.records.trajectory import Feedback, ToolCall, ToolDefinition
from store.vocabulary import Role

# model: one call to a model. tool: one run of a tool. step: an agent, chain or anything else around those.
# transcript: a whole conversation. event: one logged message of a model call. feedback: a score.
# unknown: half of a span, whose other half says what it is.
Kind = Literal["model", "tool", "step", "transcript", "event", "feedback", "unknown"]

MADE_UP = "#"  # starts an id that the export did not give


class Details(Struct, gc=False, array_like=True, omit_defaults=True):
    """What was measured of a message. The fields are Turn's, in its order."""

    started_at: datetime | None = None
    latency_ms: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    model: str | None = None
    finish_reason: str | None = None


class Message(Struct, gc=False):
    """A message as the export has it. Many spans share one, so it is never changed once it is read."""

    role: Role
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    call_id: str | None = None
    tool_name: str | None = None
    error: bool = False
    thinking: str = ""
    media: tuple[str, ...] = ()
    agent: str | None = None
    details: Details | None = None


class Span(Struct, gc=False, omit_defaults=True):
    trace: str  # empty where the record names only its parent
    id: str
    kind: Kind
    parent: str = ""
    name: str = ""
    start: datetime | None = None
    end: datetime | None = None
    session: str = ""  # the export's conversation id
    inputs: Sequence[Message] = ()
    outputs: Sequence[Message] = ()
    call: ToolCall | None = None  # a tool span's
    result: Message | None = None  # a tool span's
    error: str = ""
    agent: str = ""
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    finish_reason: str | None = None
    response_id: str = ""
    previous_response_id: str = ""
    places: tuple[int, ...] = ()  # orders an event, a call with no time, or a transcript's rows
    tools: tuple[ToolDefinition, ...] = ()
    tags: tuple[str, ...] = ()
    metadata: dict[str, Any] | None = None
    feedback: tuple[Feedback, ...] = ()
    source_traces: tuple[str, ...] = ()  # the trace ids that a transcript names
    imports: tuple[int, ...] = ()  # those that brought it

    def arrived_in(self, imports: tuple[int, ...]) -> None:
        """Also gives it the form that it has after a trip through the ledger, so that repeats are equal."""
        self.imports, self.inputs, self.outputs = imports, self.inputs or (), self.outputs or ()


def same_message(one: Message, other: Message) -> bool:
    """Whether one could be the other sent again. Ids, thinking and outer white space are often lost."""
    return one is other or (
        one.role == other.role
        and one.text.strip() == other.text.strip()
        and len(one.calls) == len(other.calls)
        and all(a.name == b.name and a.args == b.args for a, b in zip(one.calls, other.calls, strict=True))
    )


def outline(message: Message) -> tuple[str, ...]:
    """Equal for messages that may be the same, so that they can be looked up."""
    return message.role, message.text.strip(), *(call.name for call in message.calls)


def spoken(messages: Sequence[Message]) -> list[Message]:
    """Without system prompts, which an agent may change from call to call."""
    return [message for message in messages if message.role != "system"]


def system_prompt(messages: Sequence[Message]) -> str:
    return messages[0].text if messages and messages[0].role == "system" else ""
