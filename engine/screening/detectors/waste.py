"""Far more steps, or far larger results, than is usual."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

from engine.screening.conversation import Conversation
from engine.screening.detector import ANY_LANGUAGE, Account, Detector, Group, Suspicion
from engine.screening.detectors import loops
from engine.traits.steps import result_text

LARGE_CHARS = 20_000
TIMES_USUAL_SIZE = 10
ALWAYS_TOO_LARGE_CHARS = 100_000
TIMES_USUAL_STEPS = 3
EXTRA_STEPS = 8
LIKE_REQUEST = 0.4
PRECEDENTS = 5


def find_oversized(conversation: Conversation) -> Iterator[Suspicion]:
    for step in conversation.steps:
        if (chars := len(result_text(step))) >= LARGE_CHARS:
            usual = conversation.tool(step.call.name).usual_chars
            if chars >= ALWAYS_TOO_LARGE_CHARS or 0 < usual <= chars / TIMES_USUAL_SIZE:
                reason = f"{step.call.name} returned {chars:,} characters."
                cause = {"tool": step.call.name}
                yield Suspicion(
                    "context_explosion", [step.result, step.turn], reason, cause, {"chars": chars}
                )


def find_excess_steps(conversation: Conversation) -> Iterator[Suspicion]:
    calls = len(conversation.steps)
    alike = [
        precedent.calls
        for likeness, precedent in conversation.similar
        if likeness >= LIKE_REQUEST and precedent.calls
    ]
    if len(alike) < PRECEDENTS:
        return
    usual = round(median(alike))
    if calls < max(TIMES_USUAL_STEPS * usual, usual + EXTRA_STEPS) or any(loops.find(conversation)):
        return
    tool, count = Counter(step.call.name for step in conversation.steps).most_common(1)[0]
    yield Suspicion(
        "inefficient_execution",
        [step.turn for step in conversation.steps[usual:] if step.call.name == tool][:12]
        or [conversation.steps[usual].turn],
        f"Made {calls} calls, {count} of them to {tool}; similar requests take {usual}.",
        {"tool": tool},
        {"calls": calls, "usual": usual},
    )


def explain_oversized(group: Group) -> Account:
    tool, chars = group.tool, group.median("chars")
    usual = known.usual_chars if (known := group.profile.tools.get(tool)) else 0
    contrast = f" Its usual result has {usual:,}." if 0 < usual < chars / 2 else ""
    return Account(
        f"{tool} returns oversized results",
        f"{tool} returns about {chars:,} characters, which every later model call has to read.{contrast}",
        [f"Cap or page the result of {tool}, and return only the fields that the agent uses."],
        "fails" if chars >= ALWAYS_TOO_LARGE_CHARS / 2 else "wastes",
    )


def explain_excess_steps(group: Group) -> Account:
    return Account(
        f"Agent takes far more steps than usual, mostly calling {group.tool}",
        f"These conversations typically make {group.median('calls')} calls, where similar requests take "
        f"{group.median('usual')}. The most used tool is {group.tool}.",
        [f"Let {group.tool} take several items or a filter, so that one call does the work of many."],
        "wastes",
    )


OVERSIZED_RESULTS = Detector(
    "oversized_result",
    "a tool result far larger than usual",
    ANY_LANGUAGE,
    ("tool",),
    find_oversized,
    explain_oversized,
)
EXCESS_STEPS = Detector(
    "excess_steps",
    "far more steps than similar requests take",
    ANY_LANGUAGE,
    ("tool",),
    find_excess_steps,
    explain_excess_steps,
    compares_requests=True,
)
