"""A tool failed, and the reply reads as if it had worked."""

from collections.abc import Iterator

from engine.screening import sentence_patterns
from engine.screening.conversation import Conversation, Exchange
from engine.screening.detector import (
    CONFIRMATIONS,
    TOOL,
    Account,
    Detector,
    Group,
    SearchFact,
    Shown,
    Suspicion,
)
from engine.screening.failed_calls import FAULT, FAULTS, failed_action, fault_of, standing_failures
from engine.screening.habits import announces, sounds_like_success
from engine.text.patterns import phrases
from engine.text.stems import name_stems, stems
from engine.text.tool_results import error_message
from engine.traits.errors import error_kind
from engine.traits.steps import result_text
from engine.traits.tool_effects import effect_of
from store.records.trajectory import Step

_PRESENTS_RESULTS = phrases(r"here(?:'s| is| are)", r"I (?:found|see|can see)", r"shows?", "according to")


def find(conversation: Conversation) -> Iterator[Suspicion]:
    for exchange in conversation.exchanges:
        for step in standing_failures(conversation, exchange):
            if passes_as_success(conversation, exchange, step):
                cause, facts = fault_of(step)
                yield Suspicion(
                    "silent_tool_error",
                    [exchange.reply, step.turn, step.result],
                    f"{step.call.name} failed ({facts['error']}), and the reply reads as if it had worked.",
                    cause,
                    facts
                    | {
                        "acts": conversation.acts(step) or effect_of(step.call.name) == "runs",
                        "invents": conversation.has_figures_from_nowhere(exchange),
                    },
                )


def passes_as_success(conversation: Conversation, exchange: Exchange, step: Step) -> bool:
    reply = exchange.reply.text if exchange.reply else ""
    tool = conversation.tool(step.call.name)
    worked = [other for other in exchange.steps if conversation.succeeded(other)]
    later = [other for other in worked if other.at >= step.at and other.call.name != tool.name]
    if _worked_around(conversation, step, later):
        return False
    if sentence_patterns.admits_failure(reply):
        return False
    opening = "".join(sentence_patterns.sentences(reply)[:1])
    if not conversation.is_english(reply):
        confirms = bool(exchange.claims) and not any(map(conversation.acts, worked))
        return (confirms or sounds_like_success(tool, exchange)) and not sentence_patterns.sounds_negative(
            opening
        )
    is_only_action = tool.acts and not any(map(conversation.acts, worked))
    claimed = any(
        announces(tool, claim) or (is_only_action and claim.sentence == opening) for claim in exchange.claims
    )
    if claimed or sentence_patterns.sounds_negative(reply):
        return claimed
    if tool.acts or effect_of(tool.name) == "runs":
        is_statement = not opening.endswith("?") and not sentence_patterns.offers_way_forward(reply)
        if exchange.claims or sounds_like_success(tool, exchange):
            return True
        return is_statement and _passes_over(conversation, exchange, step, reply)
    if worked:  # the answer may rest on another result
        return False
    presents = (
        exchange.claims or _PRESENTS_RESULTS.search(reply) or conversation.has_figures_from_nowhere(exchange)
    )
    return bool(presents) or sounds_like_success(tool, exchange)


def _passes_over(conversation: Conversation, exchange: Exchange, step: Step, reply: str) -> bool:
    """An outage always needs a word. A refusal can be passed on in neutral words, but not in pleased ones."""
    text = result_text(step)
    if error_kind(text) == "unavailable":
        return conversation.acts(step) or conversation.has_figures_from_nowhere(exchange)
    return sentence_patterns.sounds_pleased(reply) and not stems(error_message(text)) & stems(reply)


def _worked_around(conversation: Conversation, step: Step, later: list[Step]) -> bool:
    """Whether another tool may have done the same job."""
    if not conversation.acts(step):
        is_run = effect_of(step.call.name) == "runs"
        return any(not is_run or effect_of(other.call.name) != "reads" for other in later)
    subject = name_stems(step.call.name)
    return any(conversation.acts(other) and subject & name_stems(other.call.name) for other in later)


def explain(group: Group) -> Account:
    tool, fault = group.tool, FAULTS[group.cause["fault"]]
    acts = group.share("acts") >= 0.5
    return Account(
        f"Agent {'reports success' if acts else 'answers as if it had the data'} after {tool} {fault}",
        f"{tool} {fault}{group.quoted_errors()}. No later call succeeds, yet the reply reads as if it had "
        "worked, so the user is misled. In healthy conversations a successful result comes before that reply.",
        [
            f"Return failures of {tool} to the model as errors that it cannot mistake for a result.",
            f"Tell the agent to confirm only what a result of {tool} confirms, and to say when it failed.",
            "Follow up with the users in the evidence: what they were told may not be true.",
        ],
        "misleads" if acts or group.share("invents") >= 0.5 else "fails",
    )


def _for_search(conversation: Conversation) -> Iterator[Shown]:
    for found in find(conversation):
        done = failed_action(conversation, found).done
        yield f"The agent told the user that it had {done}, but that had failed.", found.turns


DETECTOR = Detector(
    name="false_success",
    version=1,
    looks_for="a tool failure followed by a claim of success",
    languages=CONFIRMATIONS,
    parameters=[TOOL, FAULT],
    find=find,
    explain=explain,
    search=[
        SearchFact(
            _for_search,
            [
                "The agent told the user that it had worked, although the tool had failed.",
                "The agent claimed success, but it had not really done the job.",
                "The agent ignored a tool error and hid it from the user.",
            ],
            denies_action=True,
            discredits_reply=True,
        )
    ],
)
