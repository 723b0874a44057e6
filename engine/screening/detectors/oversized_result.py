"""A tool result far larger than is usual."""

from collections.abc import Iterator

from engine.screening.conversation import Conversation
from engine.screening.detector import (
    ANY_LANGUAGE,
    TOOL,
    Account,
    Detector,
    Group,
    SearchFact,
    Shown,
    Suspicion,
)
from engine.traits.steps import action_of, result_text

LARGE_CHARS = 20_000
TIMES_USUAL_SIZE = 10
ALWAYS_TOO_LARGE_CHARS = 100_000


def find(conversation: Conversation) -> Iterator[Suspicion]:
    for step in conversation.steps:
        if (chars := len(result_text(step))) >= LARGE_CHARS:
            usual = conversation.tool(step.call.name).usual_chars
            if chars >= ALWAYS_TOO_LARGE_CHARS or 0 < usual <= chars / TIMES_USUAL_SIZE:
                reason = f"{step.call.name} returned {chars:,} characters."
                cause = {"tool": step.call.name}
                yield Suspicion(
                    "context_explosion", [step.result, step.turn], reason, cause, {"chars": chars}
                )


def explain(group: Group) -> Account:
    tool, chars = group.tool, group.median("chars")
    usual = known.usual_chars if (known := group.profile.tools.get(tool)) else 0
    contrast = f" Its usual result has {usual:,}." if 0 < usual < chars / 2 else ""
    return Account(
        f"{tool} returns oversized results",
        f"{tool} returns about {chars:,} characters, which every later model call has to read.{contrast}",
        [f"Cap or page the result of {tool}, and return only the fields that the agent uses."],
        "fails" if chars >= ALWAYS_TOO_LARGE_CHARS / 2 else "wastes",
    )


def _for_search(conversation: Conversation) -> Iterator[Shown]:
    for step in conversation.steps:
        if len(result_text(step)) >= LARGE_CHARS:
            yield (
                f"The agent {action_of(step.call.name).done}, and the result was huge.",
                [step.result, step.turn],
            )


DETECTOR = Detector(
    name="oversized_result",
    version=1,
    looks_for="a tool result far larger than usual",
    languages=ANY_LANGUAGE,
    parameters=[TOOL],
    find=find,
    explain=explain,
    search=[
        SearchFact(
            _for_search,
            [
                "A tool returned a huge amount of data.",
                "A tool's output was far too long.",
                "There were too many results.",
            ],
        )
    ],
)
