"""Far more steps than similar requests take."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

from engine.screening.conversation import Conversation
from engine.screening.detector import ANY_LANGUAGE, TOOL, Account, Detector, Group, Suspicion
from engine.screening.detectors import loop

TIMES_USUAL_STEPS = 3
EXTRA_STEPS = 8
LIKE_REQUEST = 0.4
PRECEDENTS = 5


def find(conversation: Conversation) -> Iterator[Suspicion]:
    calls = len(conversation.steps)
    alike = [
        precedent.calls
        for likeness, precedent in conversation.similar
        if likeness >= LIKE_REQUEST and precedent.calls
    ]
    if len(alike) < PRECEDENTS:
        return
    usual = round(median(alike))
    if calls < max(TIMES_USUAL_STEPS * usual, usual + EXTRA_STEPS) or any(loop.find(conversation)):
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


def explain(group: Group) -> Account:
    return Account(
        f"Agent takes far more steps than usual, mostly calling {group.tool}",
        f"These conversations typically make {group.median('calls')} calls, where similar requests take "
        f"{group.median('usual')}. The most used tool is {group.tool}.",
        [f"Let {group.tool} take several items or a filter, so that one call does the work of many."],
        "wastes",
    )


DETECTOR = Detector(
    name="excess_steps",
    version=1,
    looks_for="far more steps than similar requests take",
    languages=ANY_LANGUAGE,
    parameters=[TOOL],
    find=find,
    explain=explain,
    uses=[loop.DETECTOR],
    compares_requests=True,
)
