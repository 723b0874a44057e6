"""A tool that was skipped: before another tool, behind a reply, or for a request that usually needs it."""

from collections import Counter
from collections.abc import Iterator

from engine.screening.conversation import Conversation
from engine.screening.detector import ANY_LANGUAGE, TOOL, Account, Detector, Group, Suspicion
from engine.screening.detectors import unbacked_claim
from engine.screening.detectors.unbacked_claim import holds_back
from engine.screening.habits import phrases_shared, sounds_like_success
from engine.screening.sentence_patterns import refusal, sounds_negative
from engine.text.display import listed
from engine.text.stems import name_stems, stems

SAME_REQUEST = 0.6  # likeness
PRECEDENTS = 3
USUAL_SHARE = 0.8
ALL_BUT_ALWAYS = 0.9

_CHECKS = stems(
    "verify validate authenticate authorize auth identity eligibility check confirm screen approve"
)


def find(conversation: Conversation) -> list[Suspicion]:
    """An unbacked claim already says what is missing."""
    ways = (_skipped_before, _skipped_behind_reply, skipped_for_request)
    found = [suspicion for way in ways for suspicion in way(conversation)]
    return [] if found and any(unbacked_claim.find(conversation)) else found


def _skipped_before(conversation: Conversation) -> Iterator[Suspicion]:
    for step in conversation.steps:
        tool = conversation.tool(step.call.name)
        if tool.acts and conversation.succeeded(step):
            for name, share in tool.usually_after.items():
                if name not in conversation.tools_called and (share >= ALL_BUT_ALWAYS or _is_check(name)):
                    reason = f"{tool.name} ran without {name}, which nearly always comes before it."
                    yield Suspicion(
                        "missing_tool", [step.turn], reason, {"tool": name}, {"before": tool.name}
                    )


def _skipped_behind_reply(conversation: Conversation) -> Iterator[Suspicion]:
    """A reply in the words that report a tool's result, with no such result."""
    unused = [
        tool
        for tool in conversation.profile.tools.values()
        if tool.success_phrases and not tool.acts and tool.name not in conversation.tools_called
    ]
    for exchange in conversation.dialogue if unused else ():
        echoed = [tool for tool in unused if not exchange.steps and sounds_like_success(tool, exchange)]
        if not echoed or holds_back(exchange):
            continue
        if not conversation.steps or conversation.has_figures_from_nowhere(exchange):
            name = max(echoed, key=lambda tool: phrases_shared(tool, exchange)).name
            reason = f"The reply reads like a result of {name}, which was not called."
            yield Suspicion("missing_tool", [exchange.reply, exchange.request], reason, {"tool": name})


def _is_check(tool: str) -> bool:
    return bool(name_stems(tool) & _CHECKS)


def skipped_for_request(conversation: Conversation) -> Iterator[Suspicion]:
    alike = [precedent for likeness, precedent in conversation.similar if likeness >= SAME_REQUEST]
    last = next((exchange for exchange in reversed(conversation.dialogue) if exchange.reply), None)
    if len(alike) < PRECEDENTS or not last or any(map(conversation.failed, conversation.steps)):
        return
    uses = Counter(name for precedent in alike for name in precedent.tools)
    skipped = [
        name
        for name, count in uses.items()
        if count >= USUAL_SHARE * len(alike) and name not in conversation.tools_called
    ]
    if not skipped or not _left_undone(conversation, {name for p in alike for name in p.tools}):
        return
    name = skipped[0]  # the earliest: the others may only follow from it
    reason = f"{uses[name]} of {len(alike)} similar requests use {name}; this one does not."
    facts = {"refused": not conversation.steps and bool(refusal(last.opening))}
    yield Suspicion(
        "missing_tool", [last.reply, conversation.dialogue[0].request], reason, {"tool": name}, facts
    )


def _left_undone(conversation: Conversation, usual_tools: set[str]) -> bool:
    """An agent that looked and then said no, or took another road, may have had its reasons."""
    if conversation.tools_called - usual_tools:
        return False
    return not any(
        exchange.steps and (holds_back(exchange) or sounds_negative(exchange.opening))
        for exchange in conversation.dialogue
    )


def explain(group: Group) -> Account:
    tool, later = group.tool, listed(group.commonest("before"), "or")
    if group.share("refused") >= 0.5:
        return Account(
            f"Agent says that it cannot do what {tool} does",
            f"The agent turns the request down without trying. It serves nearly all similar ones with {tool}.",
            [f"Say in the system prompt and in the description of {tool} that it covers these requests."],
            "disappoints",
            "missing_capability_awareness",
        )
    if group.share("before") >= 0.5:
        name = f"Agent skips {tool} before {later}"
        mechanism = f"The agent runs {later} with no call of {tool}. Healthy conversations call {tool} first."
        action = f"Have {later} refuse to run until {tool} has been called."
    else:
        name = f"Agent skips {tool} on requests that usually need it"
        mechanism = f"The agent answers without {tool}, which nearly all similar conversations call."
        action = f"Compare the evidence with similar conversations that do call {tool}."
    is_mere_habit = group.share("before") >= 0.5 and not _is_check(tool)
    actions = [f"Say in the system prompt when {tool} is required.", action]
    return Account(name, mechanism, actions, "may be intended" if is_mere_habit else "disappoints")


DETECTOR = Detector(
    name="skipped_tool",
    version=1,
    looks_for="a tool skipped that similar requests use",
    languages=ANY_LANGUAGE,
    parameters=[TOOL],
    find=find,
    explain=explain,
    uses=[unbacked_claim.DETECTOR],
    compares_requests=True,
)
