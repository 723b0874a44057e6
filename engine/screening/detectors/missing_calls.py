"""Calls that should be there and are not: behind a claimed action, before another tool, or for a request."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from engine.screening.conversation import Conversation, Exchange, result_text
from engine.screening.detector import ANY_LANGUAGE, Account, Detector, Group, Suspicion, listed
from engine.screening.detectors.arguments import is_identifier
from engine.screening.habits import announces, names_verb, phrases_shared, sounds_like_success
from engine.screening.wording import Claim, admits_failure, offers_way_forward, refusal, sounds_negative
from engine.screening.words import effect_of, name_stems, stem, stems, words
from store.records.profile import ToolProfile
from store.records.trajectory import Step

SAME_REQUEST = 0.6  # likeness
PRECEDENTS = 3
USUAL_SHARE = 0.8
ALL_BUT_ALWAYS = 0.9
OWN_VERB_SHARE = 0.5

_STOCK_WORDS = stems("successfully new following details")
_CHECKS = stems("verify validate authenticate authorize check confirm screen approve")

# These need a tool, whatever the agent. "I have explained" or "I have corrected" does not.
_OUTWARD_VERBS = frozenset(
    map(
        stem,
        words("""send email book reserve cancel refund charge pay transfer delete schedule reschedule submit escalate
        order deploy invite post freeze block unlock reset issue notify forward"""),
    )
)


def find_unbacked_claims(conversation: Conversation) -> Iterator[Suspicion]:
    if not conversation.profile.tools:
        return  # these traces record no calls at all
    for exchange in conversation.dialogue:
        if not exchange.reply:
            continue
        before = [step for step in conversation.steps if step.at < exchange.reply_at]
        if cause := _unbacked(conversation, exchange, before):
            missing = f"{cause['tool']} was not called for it" if cause["tool"] else "no call did it"
            yield Suspicion(
                "missing_tool" if cause["tool"] else "hallucination",
                [exchange.reply, exchange.request],
                f"The reply says that an action was carried out, but {missing}.",
                cause,
                {"verb": next((claim.word for claim in exchange.claims if claim.verb), None)},
            )


def _unbacked(conversation: Conversation, exchange: Exchange, before: list[Step]) -> dict[str, str] | None:
    actions = [tool for tool in conversation.profile.tools.values() if tool.acts]
    doing = [step for step in before if effect_of(step.call.name) != "reads"]
    acted_now = any(conversation.acts(step) for step in exchange.steps)
    if any(effect_of(step.call.name) == "runs" for step in doing):
        actions = [tool for tool in actions if tool.claim_verbs]  # a shell can do nearly anything
    for claim in exchange.claims:
        if not claim.verb or (not claim.own and _is_reported_state(claim, before)):
            continue
        candidates = [tool for tool in actions if announces(tool, claim) and _is_about(tool, claim)]
        if claim.is_state:  # "is cancelled" may be a plain fact, unless it is how this agent confirms
            candidates = [tool for tool in candidates if sounds_like_success(tool, exchange)]
        if candidates:
            tool = max(candidates, key=lambda candidate: _fit(candidate, claim, exchange))
            if not _is_backed(conversation, exchange, claim, tool, doing):
                return {"tool": tool.name, "action": ""}
        elif claim.own and claim.verb in _OUTWARD_VERBS and not doing:
            return {"tool": "", "action": claim.verb}
    if acted_now or any(conversation.acts(step) for step in before):
        return None
    echoed = [tool for tool in actions if sounds_like_success(tool, exchange)]
    if echoed and not _holds_back(exchange):
        return {"tool": max(echoed, key=lambda tool: phrases_shared(tool, exchange)).name, "action": ""}
    return None


def _is_reported_state(claim: Claim, before: list[Step]) -> bool:
    state = re.compile(rf"(?<![a-z_]){re.escape(claim.verb)}[a-z]?(?:ed|en)?(?![a-z_]|\W?:)", re.I)
    return any(state.search(result_text(step)[:20_000]) for step in before)


def _is_about(tool: ToolProfile, claim: Claim) -> bool:
    """A verb that only now and then follows the tool needs the tool's subject beside it."""
    verb = claim.verb
    if verb in name_stems(tool.name) or tool.claim_verbs.get(verb, 0) >= OWN_VERB_SHARE:
        return True
    subject = stems(claim.sentence) - {verb}
    is_usual = any(tool.claim_words.get(word, 0) >= OWN_VERB_SHARE for word in subject - _STOCK_WORDS)
    return bool(subject & name_stems(tool.name)) or (is_usual and names_verb(tool.name, verb))


def _fit(tool: ToolProfile, claim: Claim, exchange: Exchange) -> float:
    """How well the tool explains the reply: by its use, the verb, its name and the words that follow it."""
    verb = claim.verb
    verb_share = tool.claim_verbs.get(verb, 0) + 0.2 * names_verb(tool.name, verb) + 0.01
    usual = [math.log(tool.claim_words.get(word, 0) + 0.1) for word in exchange.opening_stems]
    named = len(stems(claim.sentence) & name_stems(tool.name))
    return math.log((tool.sampled_calls + 1) * verb_share) + named + sum(usual) / math.sqrt(len(usual) + 1)


def _is_backed(
    conversation: Conversation, exchange: Exchange, claim: Claim, tool: ToolProfile, doing: list[Step]
) -> bool:
    started = exchange.steps[0].at if exchange.steps else exchange.reply_at
    named = [word for word in re.findall(r"[\w-]+", claim.sentence) if is_identifier(word)]
    for step in doing:
        other = conversation.tool(step.call.name)
        if step.at >= started:
            # One action is often told in several ways: "cancelled, and a refund has been issued".
            if step.turn.agent or other.acts or announces(other, claim) or not tool.claim_verbs:
                return True
            if name_stems(other.name) & stems(claim.sentence):
                return True
        elif announces(other, claim) and _fit(other, claim, exchange) >= _fit(tool, claim, exchange) - 1:
            record = f"{step.call.args} {result_text(step)}"
            if not named or any(word in record for word in named):
                return True
    return False


def _holds_back(exchange: Exchange) -> bool:
    text = exchange.reply.text if exchange.reply else ""
    return admits_failure(text) or bool(refusal(text)) or offers_way_forward(text)


def find_skipped(conversation: Conversation) -> list[Suspicion]:
    """An unbacked claim already says what is missing."""
    ways = (_skipped_before, _skipped_behind_reply, skipped_for_request)
    found = [suspicion for way in ways for suspicion in way(conversation)]
    return [] if found and any(find_unbacked_claims(conversation)) else found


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
        if not echoed or _holds_back(exchange):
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
        exchange.steps and (_holds_back(exchange) or sounds_negative(exchange.opening))
        for exchange in conversation.dialogue
    )


def explain_unbacked_claims(group: Group) -> Account:
    tool = group.tool
    verbs = listed([f"“{verb}”" for verb in group.commonest("verb")], "or")
    said = f"that something has been {verbs}" if verbs else "that the request has been carried out"
    if not tool:
        return Account(
            f"Agent says that it has {group.commonest('verb')[0]} something, with no call behind it",
            f"The reply says {said}, but the conversation holds no call that could have done it.",
            ["Give the agent a tool for this, or tell it to say that it cannot do it."],
            "misleads",
        )
    return Account(
        f"Agent confirms an action without calling {tool}",
        f"The reply says {said}, but {tool} was not called for it, so nothing happened. In healthy "
        f"conversations that reply follows a successful call of {tool}.",
        [
            f"Tell the agent to confirm only after {tool} has returned success.",
            f"Hold back a reply that confirms this when the turn has no call of {tool}.",
            "Follow up with the users in the evidence: what they asked for was not done.",
        ],
        "misleads",
    )


def explain_skipped(group: Group) -> Account:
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


UNBACKED_CLAIMS = Detector(
    "unbacked_claim",
    "a claimed action with no call behind it",
    "English, and any language in which the agent usually confirms a tool in the same words",
    ("tool", "action"),
    find_unbacked_claims,
    explain_unbacked_claims,
)
SKIPPED_TOOLS = Detector(
    "skipped_tool",
    "a tool skipped that similar requests use",
    ANY_LANGUAGE,
    ("tool",),
    find_skipped,
    explain_skipped,
    compares_requests=True,
)
