"""One failure that a retry or a correction could get past, and the agent stops."""

from collections.abc import Iterator

from engine.screening import sentence_patterns
from engine.screening.conversation import Conversation, Exchange
from engine.screening.detector import TOOL, Account, Detector, Group, SearchFact, Shown, Suspicion
from engine.screening.detectors import false_success
from engine.screening.detectors.false_success import passes_as_success
from engine.screening.failed_calls import FAULT, FAULTS, failed_action, fault_of, standing_failures
from engine.text.stems import stems
from engine.traits.arguments import argument_values
from engine.traits.errors import error_kind
from engine.traits.steps import result_text
from store.records.trajectory import Step


def find(conversation: Conversation) -> Iterator[Suspicion]:
    for exchange in conversation.dialogue:
        for step in standing_failures(conversation, exchange):
            if step is exchange.steps[-1] and _gives_up(conversation, exchange, step):
                cause, facts = fault_of(step)
                yield Suspicion(
                    "failed_error_recovery",
                    [exchange.reply, step.turn, step.result],
                    f"{step.call.name} failed once ({facts['error']}), and the agent stopped there.",
                    cause,
                    facts,
                )


def _gives_up(conversation: Conversation, exchange: Exchange, step: Step) -> bool:
    reply = exchange.reply.text if exchange.reply else ""
    attempts = sum(
        other.call.name == step.call.name and conversation.failed(other) for other in exchange.steps
    )
    if attempts > 1 or conversation.recovered(step) or passes_as_success(conversation, exchange, step):
        return False
    is_the_end = step is conversation.steps[-1]
    if not _could_go_on(conversation, step, is_the_end):
        return False
    if not conversation.is_english(reply):
        return is_the_end and not any(mark in reply for mark in "?？؟")
    stops = sentence_patterns.admits_failure(reply) or sentence_patterns.sounds_negative(reply)
    return stops and not sentence_patterns.offers_way_forward(reply)


def _could_go_on(conversation: Conversation, step: Step, is_the_end: bool) -> bool:
    """Stopping is right where the answer is a real no, or where what the user named does not exist."""
    kind = error_kind(result_text(step))
    if kind == "not found":
        values = [value.lower() for _, value in argument_values(step.call.args)]
        is_query = any(" " in value and stems(value) for value in values)
        return is_the_end and (is_query or not all(value in conversation.user_text for value in values))
    return kind == "unavailable" or (kind == "invalid" and is_the_end)


def explain(group: Group) -> Account:
    tool, fault = group.tool, group.cause["fault"]
    remedy = (
        f"Retry {tool} with back-off inside the tool, honouring any delay that the error names."
        if fault == "unavailable"
        else f"Have the error of {tool} say what to change, and tell the agent to correct the call and try again."
    )
    return Account(
        f"Agent gives up when {tool} {FAULTS[fault]}",
        f"{tool} {FAULTS[fault]}{group.quoted_errors()}, and the agent stops at once: it does not retry, try "
        "another way or ask what to do. Healthy conversations get a result from it and finish the request.",
        [remedy, "Where it still fails, have the agent offer a next step, such as a retry or a person."],
        "fails",
    )


def _for_search(conversation: Conversation) -> Iterator[Shown]:
    for found in find(conversation):
        yield (
            f"The agent failed to {failed_action(conversation, found).to_do} once, and gave up.",
            found.turns,
        )


DETECTOR = Detector(
    name="giving_up",
    version=1,
    looks_for="giving up after one error that a retry or a correction could get past",
    languages="English; in other languages, where the conversation ends there",
    parameters=[TOOL, FAULT],
    find=find,
    explain=explain,
    search=[
        SearchFact(
            _for_search,
            [
                "The agent gave up when a tool failed, without retrying.",
                "The agent abandoned the task and did not recover from an error.",
            ],
            denies_action=True,
        )
    ],
    uses=[false_success.DETECTOR],
)
