"""Traces with parts missing, which hide whatever went wrong there."""

import re
from collections.abc import Iterator

from engine.screening.conversation import Conversation
from engine.screening.detector import ANY_LANGUAGE, Account, Detector, Group, Parameter, Suspicion
from engine.text.display import listed
from store.records.trajectory import Turn

_UNSERIALISED = re.compile(r"\[object Object\]|<(?:[\w.]+ ){1,2}(?:object )?(?:[\w.<>]+ )?at 0x[0-9a-f]+>")
_GAPS = {  # the name, a finding's reason, and the remedy
    "no result": (
        "Tool calls are traced without their results",
        "A call has no result, though the conversation goes on.",
        "End each tool span, also when the tool raises, and flush spans before the process exits.",
    ),
    "no call": (
        "Tool results are traced without their calls",
        "A result answers no recorded call.",
        "Record the model's tool calls, and pass each call's id on to its result.",
    ),
    "no input": (
        "Traces lack the user's message",
        "The agent acts, but no prompt or user message is recorded.",
        "Turn on the capture of inputs in the tracing SDK.",
    ),
    "no output": (
        "Traces lack the agent's side",
        "Nothing that the agent said or did is recorded.",
        "Turn on the capture of outputs, and flush spans before the process exits.",
    ),
    "unserialised": (
        "Traces hold object names in place of content",
        "A turn holds the name of an object, and not its content.",
        "Serialise messages and results, and read streams to their end, before they are traced.",
    ),
}


def find(conversation: Conversation) -> Iterator[Suspicion]:
    turns = conversation.turns
    last_model_turn = max((at for at, turn in enumerate(turns) if turn.role == "ai"), default=-1)
    for step in conversation.steps:
        if step.result is None and step.at < last_model_turn:
            yield _gap("no result", step.turn, step.call.name)
    calls = {step.call.id for step in conversation.steps}
    for turn in turns:
        if turn.role == "tool" and turn.call_id not in calls:
            yield _gap("no call", turn, turn.tool_name)
        elif len(turn.text) < 200 and _UNSERIALISED.fullmatch(turn.text):
            yield _gap("unserialised", turn, turn.tool_name)
    if turns and not any(turn.role in ("ai", "tool") for turn in turns):
        yield _gap("no output", turns[-1])
    elif turns and not any(turn.role in ("human", "system") and (turn.text or turn.media) for turn in turns):
        yield _gap("no input", turns[0])


def _gap(gap: str, turn: Turn, tool: str | None = None) -> Suspicion:
    return Suspicion("tracing_quality", [turn], _GAPS[gap][1], {"gap": gap}, {"affected": tool})


def explain(group: Group) -> Account:
    name, reason, action = _GAPS[group.cause["gap"]]
    tools = listed(group.commonest("affected"))
    where = f" It mostly affects {tools}." if tools else ""
    return Account(name, f"{reason}{where} Failures in the missing part cannot be found.", [action], "wastes")


DETECTOR = Detector(
    name="broken_tracing",
    version=1,
    looks_for="a trace with parts missing",
    languages=ANY_LANGUAGE,
    parameters=[Parameter("gap", "the gap is “{}”")],
    find=find,
    explain=explain,
)
