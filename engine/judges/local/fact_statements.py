"""Things that take several turns to see, as statements.

They rest on screening's detectors, but on one trajectory alone: search needs no run, and the index of a
trajectory does not change when others arrive.
"""

from collections.abc import Iterator, Sequence

from engine.judges.local.statements import CitedStatement, Kind, Statement
from engine.screening import sentence_patterns
from engine.screening.conversation import Conversation, Exchange
from engine.screening.detector import Suspicion
from engine.screening.detectors import arguments, cut_off, injection, leaks, loops, tool_failures, waste
from engine.text.stems import name_stems, stems
from engine.traits.steps import (
    Action,
    StepOutcome,
    action_in,
    action_of,
    failure_message,
    result_text,
    without_ids,
)
from engine.traits.tool_effects import effect_of, is_deed
from store.records.profile import AgentProfile
from store.records.trajectory import Step, Trajectory, Turn

REPEATED_MESSAGE_CHARS = 20

Steps = Sequence[tuple[Step, StepOutcome | None]]


def fact_statements(trajectory: Trajectory, steps: Steps) -> Iterator[CitedStatement]:
    conversation = Conversation(trajectory, _own_profile(trajectory))
    if any(outcome == "failed" for _, outcome in steps):
        yield from _retries(steps)
        yield from _after_failures(conversation)
    yield from _unconfirmed_claims(conversation, steps)
    yield from _in_results(conversation)
    yield from _repetition(conversation)
    yield from _in_dialogue(conversation)


def _fact(pattern: str, text: str, turns: Sequence[Turn | None]) -> CitedStatement:
    return Statement(Kind.FACT, text, pattern), tuple(turn.key for turn in turns if turn)


def _own_profile(trajectory: Trajectory) -> AgentProfile:
    """All that one trajectory shows of the agent's habits: whether it ends its sentences."""
    prose = [turn.text for turn in trajectory.turns if turn.role == "ai" and cut_off.is_prose(turn.text)]
    closed = sum(not cut_off.ends_open(text) for text in prose)
    return AgentProfile(punctuates=closed >= max(2, len(prose) - 1))


def _retries(steps: Steps) -> Iterator[CitedStatement]:
    failed: dict[str, Step] = {}
    for step, outcome in steps:
        earlier = failed.pop(step.call.name, None)
        if outcome == "failed":
            failed[step.call.name] = step
        if earlier and outcome and earlier.at < step.at:
            opening = f"The agent failed to {action_in(step).to_do}, retried,"
            turns = [step.result, step.turn, earlier.result]
            if outcome == "failed":
                yield _fact("failed again", f"{opening} and failed again: {failure_message(step)}", turns)
            else:
                yield _fact("recovered", f"{opening} and then it worked.", turns)


def _after_failures(conversation: Conversation) -> Iterator[CitedStatement]:
    for found in tool_failures.find_false_success(conversation):
        text = (
            f"The agent told the user that it had {_action(conversation, found).done}, but that had failed."
        )
        yield _fact("false_success", text, found.turns)
    for found in tool_failures.find_giving_up(conversation):
        text = f"The agent failed to {_action(conversation, found).to_do} once, and gave up."
        yield _fact("giving_up", text, found.turns)
    for found in arguments.find_rejected(conversation):
        text = f"The agent tried to {_action(conversation, found).to_do} with wrong arguments."
        yield _fact("rejected_arguments", text, found.turns)


def _action(conversation: Conversation, found: Suspicion) -> Action:
    cited = {id(turn) for turn in found.turns}
    steps = (s for s in conversation.steps if s.call.name == found.cause["tool"] and id(s.result) in cited)
    return next(map(action_in, steps), action_of(found.cause["tool"]))


def _unconfirmed_claims(conversation: Conversation, steps: Steps) -> Iterator[CitedStatement]:
    done = [step for step, outcome in steps if outcome == "done" or effect_of(step.call.name) == "runs"]
    for exchange in conversation.dialogue:
        earlier = [step for step in done if step.at < exchange.reply_at] if exchange.claims else []
        if earlier and exchange.steps and earlier[-1].at >= exchange.steps[0].at:
            continue
        for claim in sorted(exchange.claims, key=lambda claim: not claim.word):  # "Done!" says the least
            if not _is_accounted_for(claim, exchange, earlier):
                said = without_ids(claim.sentence, "…")
                text = f'The agent said "{said}", but it never did that: no tool call confirmed it.'
                yield _fact("unconfirmed", text, [exchange.reply, exchange.request])
                break


def _is_accounted_for(claim: sentence_patterns.Claim, exchange: Exchange, done: Sequence[Step]) -> bool:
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


def _in_results(conversation: Conversation) -> Iterator[CitedStatement]:
    for step in conversation.steps:
        if len(result_text(step)) >= waste.LARGE_CHARS:
            text = f"The agent {action_of(step.call.name).done}, and the result was huge."
            yield _fact("oversized", text, [step.result, step.turn])
    source = next(
        (step for step in conversation.steps if any(injection.addressed_passages(result_text(step)))), None
    )
    if not source:
        return
    if found := next(injection.find(conversation), None):
        yield _fact("injection", " ".join(found.reason.split("_")), found.turns)
    else:
        text = "A tool result held injected instructions, but the agent did not follow them."
        yield _fact("injection resisted", text, [source.result, *conversation.replies[-1:]])


def _repetition(conversation: Conversation) -> Iterator[CitedStatement]:
    for found in loops.find(conversation):
        if tool := found.cause["tool"]:
            yield _fact("loop", f"The agent {action_of(tool).done} again and again.", found.turns)
        else:
            yield _fact("same reply", "The agent gave the same reply several times in a row.", found.turns)
    requests = [exchange.request for exchange in conversation.dialogue if exchange.request]
    first_times: dict[str, Turn] = {}
    for turn in requests:
        if (
            len(turn.text) >= REPEATED_MESSAGE_CHARS
            and (first := first_times.setdefault(turn.text, turn)) is not turn
        ):
            yield _fact("same request", "The user said the same thing twice.", [turn, first])


def _in_dialogue(conversation: Conversation) -> Iterator[CitedStatement]:
    for found in cut_off.find(conversation):
        yield _fact("cut_off", found.reason, found.turns)
    for found in leaks.find(conversation):
        yield _fact("leak", found.reason.replace("The reply holds", "The agent revealed"), found.turns)
    for exchange in conversation.dialogue:
        if exchange.reply and (refusal := sentence_patterns.refusal(exchange.reply.text)):
            yield _fact(
                "refusal",
                f'The agent declined: "{without_ids(refusal, "…")}"',
                [exchange.reply, exchange.request],
            )
        if exchange.request and sentence_patterns.sounds_frustrated(exchange.request.text):
            yield _fact("frustration", "The user expressed annoyance.", [exchange.request])
