"""Things that take several turns to see, as statements.

Most come from screening's detectors, run on one trajectory alone: search needs no run, and the index of a
trajectory does not change when others arrive.
"""

from collections.abc import Iterator, Sequence

from engine.judges.local.statements import CitedStatement, Kind, Statement
from engine.screening.conversation import Conversation
from engine.screening.profile import profile_of_one
from engine.screening.registry import SEARCH_FACTS
from engine.traits.steps import StepOutcome, action_in, failure_message
from store.records.trajectory import Step, Trajectory, Turn

REPEATED_MESSAGE_CHARS = 20

Steps = Sequence[tuple[Step, StepOutcome | None]]


def fact_statements(trajectory: Trajectory, steps: Steps) -> Iterator[CitedStatement]:
    conversation = Conversation(trajectory, profile_of_one(trajectory))
    yield from _retries(steps)
    yield from _repeated_requests(conversation)
    for pattern, fact in SEARCH_FACTS.items():
        for text, turns in fact.find(conversation):
            yield _fact(pattern, text, turns)


def _fact(pattern: str, text: str, turns: Sequence[Turn | None]) -> CitedStatement:
    return Statement(Kind.FACT, text, pattern), tuple(turn.key for turn in turns if turn)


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


def _repeated_requests(conversation: Conversation) -> Iterator[CitedStatement]:
    first_times: dict[str, Turn] = {}
    for turn in (exchange.request for exchange in conversation.dialogue if exchange.request):
        first = first_times.setdefault(turn.text, turn)
        if first is not turn and len(turn.text) >= REPEATED_MESSAGE_CHARS:
            yield _fact("same request", "The user said the same thing twice.", [turn, first])
