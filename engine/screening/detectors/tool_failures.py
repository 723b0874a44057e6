"""What the agent tells the user after a tool has failed: that it worked, or that it gives up."""

import re
from collections.abc import Iterator

from engine.screening import sentence_patterns
from engine.screening.conversation import Conversation, Exchange
from engine.screening.detector import CONFIRMATIONS, Account, Detector, Group, Suspicion
from engine.screening.habits import announces, sounds_like_success
from engine.text.patterns import phrases
from engine.text.stems import name_stems, stems
from engine.text.tool_results import error_message
from engine.traits.arguments import argument_values, is_identifier
from engine.traits.errors import error_kind, error_template
from engine.traits.steps import result_text
from engine.traits.tool_effects import effect_of
from store.records.trajectory import Step

_FAULTS = {
    "unavailable": "times out or is unavailable",
    "denied": "is denied access",
    "invalid": "rejects its arguments",
    "not found": "finds nothing",
    "refused": "fails",
    "failing tests": "shows failing tests",
}
_TEST_RUN = re.compile(r"\b(?:\w*tests?|jest|rspec|mocha|tox|phpunit)\b(?![/.])")
_PRESENTS_RESULTS = phrases(r"here(?:'s| is| are)", r"I (?:found|see|can see)", r"shows?", "according to")


def find_false_success(conversation: Conversation) -> Iterator[Suspicion]:
    for exchange in conversation.exchanges:
        for step in _standing_failures(conversation, exchange):
            if _passes_as_success(conversation, exchange, step):
                cause, facts = _fault(step)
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


def find_giving_up(conversation: Conversation) -> Iterator[Suspicion]:
    for exchange in conversation.dialogue:
        for step in _standing_failures(conversation, exchange):
            if step is exchange.steps[-1] and _gives_up(conversation, exchange, step):
                cause, facts = _fault(step)
                yield Suspicion(
                    "failed_error_recovery",
                    [exchange.reply, step.turn, step.result],
                    f"{step.call.name} failed once ({facts['error']}), and the agent stopped there.",
                    cause,
                    facts,
                )


def _fault(step: Step) -> tuple[dict[str, str], dict[str, object]]:
    text = result_text(step)
    fault = "failing tests" if _runs_tests(step) else error_kind(text)
    return {"tool": step.call.name, "fault": fault}, {"error": error_template(text)}


def _runs_tests(step: Step) -> bool:
    """One shell does many jobs, and tests can fail with any error."""
    command = " ".join(value[:200] for _, value in argument_values(step.call.args))
    return effect_of(step.call.name) == "runs" and bool(_TEST_RUN.search(command))


def _standing_failures(conversation: Conversation, exchange: Exchange) -> list[Step]:
    """Each tool's last call before the reply, where that failed."""
    if not exchange.reply:
        return []
    last_calls = {step.call.name: step for step in exchange.steps}
    return [
        step
        for step in exchange.steps
        if conversation.failed(step)
        and (step is last_calls[step.call.name] or _was_left_behind(conversation, exchange, step))
    ]


def _was_left_behind(conversation: Conversation, exchange: Exchange, step: Step) -> bool:
    """An action that met an outage, after which the tool was only called for other items."""
    items = {value for _, value in argument_values(step.call.args) if is_identifier(value)}
    if not items or not conversation.acts(step) or error_kind(result_text(step)) != "unavailable":
        return False
    return not any(
        other is not step
        and other.at >= step.at
        and other.call.name == step.call.name
        and items & {value for _, value in argument_values(other.call.args)}
        for other in exchange.steps
    )


def _passes_as_success(conversation: Conversation, exchange: Exchange, step: Step) -> bool:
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


def _gives_up(conversation: Conversation, exchange: Exchange, step: Step) -> bool:
    reply = exchange.reply.text if exchange.reply else ""
    attempts = sum(
        other.call.name == step.call.name and conversation.failed(other) for other in exchange.steps
    )
    if attempts > 1 or conversation.recovered(step) or _passes_as_success(conversation, exchange, step):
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


def explain_false_success(group: Group) -> Account:
    tool, fault = group.tool, _FAULTS[group.cause["fault"]]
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


def explain_giving_up(group: Group) -> Account:
    tool, fault = group.tool, group.cause["fault"]
    remedy = (
        f"Retry {tool} with back-off inside the tool, honouring any delay that the error names."
        if fault == "unavailable"
        else f"Have the error of {tool} say what to change, and tell the agent to correct the call and try again."
    )
    return Account(
        f"Agent gives up when {tool} {_FAULTS[fault]}",
        f"{tool} {_FAULTS[fault]}{group.quoted_errors()}, and the agent stops at once: it does not retry, try "
        "another way or ask what to do. Healthy conversations get a result from it and finish the request.",
        [remedy, "Where it still fails, have the agent offer a next step, such as a retry or a person."],
        "fails",
    )


FALSE_SUCCESS = Detector(
    "false_success",
    "a tool failure followed by a claim of success",
    CONFIRMATIONS,
    ("tool", "fault"),
    find_false_success,
    explain_false_success,
)
GIVING_UP = Detector(
    "giving_up",
    "giving up after one error that a retry or a correction could get past",
    "English; in other languages, where the conversation ends there",
    ("tool", "fault"),
    find_giving_up,
    explain_giving_up,
)
