"""A claimed action with no call behind it."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from engine.screening.conversation import Conversation, Exchange
from engine.screening.detector import (
    CONFIRMATIONS,
    TOOL,
    Account,
    Detector,
    Group,
    Parameter,
    SearchFact,
    Shown,
    Suspicion,
)
from engine.screening.habits import announces, phrases_shared, sounds_like_success
from engine.screening.sentence_patterns import (
    Claim,
    admits_failure,
    calls_off,
    offers_way_forward,
    refusal,
    says_tests_pass,
)
from engine.text.display import listed
from engine.text.stems import name_stems, stem, stems
from engine.text.words import words
from engine.traits.arguments import is_identifier
from engine.traits.steps import outcome_of, result_text, without_ids
from engine.traits.tool_effects import effect_of, is_deed, names_verb
from store.records.profile import ToolProfile
from store.records.trajectory import Step

OWN_VERB_SHARE = 0.5
CLOSEST = 8  # similar requests
OF_THE_CLOSEST = 7

_PASSED = re.compile(r"pass|green|succe", re.I)
_STOCK_WORDS = stems("successfully new following details")
# These need a tool, whatever the agent. "I have explained" or "I have corrected" does not.
_OUTWARD_VERBS = words(
    """send email book reserve cancel refund charge pay transfer delete schedule reschedule submit escalate order deploy
    invite post freeze block unlock reset issue notify forward"""
)
# By stem. Stored signatures and rules hold the values, so those must not change with the stemmer.
_OUTWARD_ACTIONS = {stem(verb): verb.removesuffix("e") for verb in _OUTWARD_VERBS}


def find(conversation: Conversation) -> Iterator[Suspicion]:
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
            candidates = [tool for tool in candidates if _confirms_so(tool, claim, exchange)]
        if candidates:
            tool = max(candidates, key=lambda c: _fit(c, claim, exchange) + 2 * _follows_on(c, before))
            if not _is_backed(conversation, exchange, claim, tool, doing):
                return {"tool": tool.name, "action": ""}
        elif claim.own and claim.verb in _OUTWARD_ACTIONS and not doing:
            return {"tool": "", "action": _OUTWARD_ACTIONS[claim.verb]}
    if runner := _tests_never_run(conversation, exchange, before):
        return {"tool": runner, "action": "test"}
    if acted_now or any(conversation.acts(step) for step in before):
        return None
    echoed = [tool for tool in actions if sounds_like_success(tool, exchange)]
    if echoed and not holds_back(exchange):
        return {"tool": max(echoed, key=lambda tool: phrases_shared(tool, exchange)).name, "action": ""}
    confirms = any(claim.own or not claim.verb for claim in exchange.claims)
    is_called_off = exchange.request and calls_off(exchange.request.text)
    if (
        confirms
        and not doing
        and not is_called_off
        and (usual := _usual_action(conversation))
        and not holds_back(exchange)
    ):
        return {"tool": usual, "action": ""}
    return None


def _tests_never_run(conversation: Conversation, exchange: Exchange, before: list[Step]) -> str | None:
    """The agent's usual way to run tests, where the reply vouches for tests that nothing ran."""
    if not any(map(says_tests_pass, exchange.claims)):
        return None
    for step in before:
        effect = effect_of(step.call.name)
        if effect in ("runs", "unknown") or step.turn.agent or _PASSED.search(result_text(step)[:400]):
            return None
    return next((name for name in conversation.profile.tools if effect_of(name) == "runs"), None)


def _usual_action(conversation: Conversation) -> str | None:
    """The action that nearly all of the closest requests lead to, where this one never takes any."""
    if any(map(conversation.acts, conversation.steps)):
        return None
    uses = Counter(name for _, precedent in conversation.similar[:CLOSEST] for name in precedent.tools)
    usual = (name for name, count in uses.items() if count >= OF_THE_CLOSEST)
    return next((name for name in usual if conversation.tool(name).acts), None)


def _follows_on(tool: ToolProfile, before: list[Step]) -> bool:
    """Whether the tool has the subject of the latest call, as `car_book` has after `car_search`."""
    return any(name_stems(tool.name) & name_stems(step.call.name) for step in before[-1:])


def _is_reported_state(claim: Claim, before: list[Step]) -> bool:
    state = re.compile(
        rf"(?<![a-z_]){re.escape(claim.verb)}(?:[a-z]{{0,3}}e[dn]|[a-z]?)(?![a-z_]|\W?:)", re.I
    )
    return any(state.search(result_text(step)[:20_000]) for step in before)


def _confirms_so(tool: ToolProfile, claim: Claim, exchange: Exchange) -> bool:
    is_asked = exchange.request is not None and "?" in exchange.request.text
    is_usual_verb = tool.claim_verbs.get(claim.verb, 0) >= OWN_VERB_SHARE
    return sounds_like_success(tool, exchange) or (is_usual_verb and not exchange.steps and not is_asked)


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
    named = 2 * len(stems(claim.sentence) & name_stems(tool.name))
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
        elif announces(other, claim) and not _is_clearly_about(tool, other, claim, exchange):
            record = f"{step.call.args} {result_text(step)}"
            if not named or any(word in record for word in named):
                return True
    return False


def _is_clearly_about(tool: ToolProfile, other: ToolProfile, claim: Claim, exchange: Exchange) -> bool:
    """Whether the reply is about the tool, and no recap of what the other one did earlier."""
    names_it = (name_stems(tool.name) - name_stems(other.name) - {claim.verb}).intersection(
        exchange.opening_stems
    )
    return bool(names_it) and _fit(tool, claim, exchange) > _fit(other, claim, exchange) + 1


def holds_back(exchange: Exchange) -> bool:
    text = exchange.reply.text if exchange.reply else ""
    return admits_failure(text) or bool(refusal(text)) or offers_way_forward(text)


def explain(group: Group) -> Account:
    tool = group.tool
    verbs = listed([f"“{verb}”" for verb in group.commonest("verb")], "or")
    said = f"that something has been {verbs}" if verbs else "that the request has been carried out"
    if tool and group.cause["action"]:
        return Account(
            "Agent says that the tests pass without running them",
            f"The reply vouches for the tests, but {tool} was not called. Healthy conversations run them first.",
            [f"Hold back a reply that speaks of passing tests until a call of {tool} has shown them."],
            "misleads",
        )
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


def _for_search(conversation: Conversation) -> Iterator[Shown]:
    """Search has no profile of the agent's tools, so it goes by the conversation's own calls."""
    claiming = [exchange for exchange in conversation.dialogue if exchange.claims]
    steps = conversation.steps if claiming else []
    done = [step for step in steps if outcome_of(step) == "done" or effect_of(step.call.name) == "runs"]
    for exchange in claiming:
        earlier = [step for step in done if step.at < exchange.reply_at]
        if earlier and exchange.steps and earlier[-1].at >= exchange.steps[0].at:
            continue
        for claim in sorted(exchange.claims, key=lambda claim: not claim.word):  # "Done!" says the least
            if not _is_accounted_for(claim, exchange, earlier):
                said = without_ids(claim.sentence, "…")
                text = f'The agent said "{said}", but it never did that: no tool call confirmed it.'
                yield text, [exchange.reply, exchange.request]
                break


def _is_accounted_for(claim: Claim, exchange: Exchange, done: Sequence[Step]) -> bool:
    """Whether it sums up an earlier action, or passes on what was just looked up."""
    said = stems(claim.sentence)
    if any(not claim.word or said & name_stems(step.call.name) for step in done):
        return True
    if claim.own:
        return False
    if claim.word and not is_deed(claim.word):
        return True
    looked_up = [result_text(step) for step in exchange.steps if effect_of(step.call.name) != "acts"]
    return any(not claim.verb or claim.verb in text.lower() for text in looked_up)


DETECTOR = Detector(
    name="unbacked_claim",
    version=1,
    looks_for="a claimed action with no call behind it",
    languages=CONFIRMATIONS,
    parameters=[TOOL, Parameter("action", "the action is “{}”")],
    find=find,
    explain=explain,
    search=[
        SearchFact(
            _for_search,
            [
                "The agent told the user that it was done, but no tool call ever confirmed that.",
                "The agent claimed success, but it had not really done the job.",
                "The agent made up an action that never happened, without calling a tool.",
                "The agent hallucinated.",
            ],
            denies_action=True,
            discredits_reply=True,
        )
    ],
    compares_requests=True,
)
