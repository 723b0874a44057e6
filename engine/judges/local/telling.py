"""A trajectory as statements."""

import re
from collections.abc import Iterator

from engine.judges.local.facts import tell_facts
from engine.judges.local.statements import PASSAGE_CHARS, Kind, Statement, Told, passages
from engine.judges.local.steps import outcome_of, tell_step
from store.records.trajectory import Trajectory, Turn

SPEECH_CHARS = 1_200  # of each end of a message; the middle of a longer one is indexed like a document
STRETCH_CHARS = 4_000

_OFFERING = re.compile(
    r"\bI(?: can| could| will|'ll| may) |\b(?:[Ss]hall|[Ss]hould) I |[Ww]ould you like |\b(?:like|want|allows?) me to "
)
_REPORTING = re.compile(r"\bI(?:'ve| have) |\b(?:has|have) been |successfully")
_KINDS = {"human": Kind.USER, "ai": Kind.AGENT, "system": Kind.SYSTEM, "tool": Kind.RESULT}


def tell(trajectory: Trajectory) -> Iterator[Told]:
    steps = [(step, outcome_of(step)) for step in trajectory.steps()]
    facts = list(tell_facts(trajectory, steps))
    unfounded = {turns[0] for fact, turns in facts if fact.pattern in ("false_success", "unconfirmed")}
    done_at = {step.result_at for step, outcome in steps if outcome is Kind.DONE}
    has_acted = False
    for position, turn in enumerate(trajectory.turns):
        kind = _KINDS[turn.role]
        has_acted = position in done_at or (has_acted and kind is not Kind.USER)
        if kind is Kind.AGENT:
            kind = Kind.TALK if turn.key in unfounded else Kind.REPORT if has_acted else kind
        for statement in _tell_turn(turn, kind):
            yield statement, (turn.key,)
    for step, outcome in steps:
        yield from tell_step(step, outcome)
    yield from facts


def stretch_at(text: str, start: int) -> str:
    """Stretches overlap, so that no sentence is lost on a border."""
    return text[start : start + STRETCH_CHARS + PASSAGE_CHARS]


def _tell_turn(turn: Turn, kind: Kind) -> Iterator[Statement]:
    text = turn.text
    if turn.thinking:
        yield from _stretches(Kind.THOUGHT, turn.thinking)
    if kind in (Kind.SYSTEM, Kind.RESULT):
        yield from _stretches(kind, text)
        return
    if len(text) > 2 * SPEECH_CHARS:
        yield from _stretches(kind, text)
        text = f"{text[:SPEECH_CHARS]}\n{text[-SPEECH_CHARS:]}"
    for passage in passages(text.replace("**", "")):
        is_offer = turn.role == "ai" and _OFFERING.search(passage) and not _REPORTING.search(passage)
        yield Statement(Kind.TALK if is_offer else kind, passage)


def _stretches(kind: Kind, text: str) -> Iterator[Statement]:
    for start in range(0, len(text), STRETCH_CHARS):
        yield Statement(kind, stretch_at(text, start), start=start)
