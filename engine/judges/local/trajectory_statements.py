"""A trajectory as statements."""

import re
from collections.abc import Iterator

from engine.judges.local.fact_statements import fact_statements
from engine.judges.local.paraphrases import DISCREDITING
from engine.judges.local.statements import PASSAGE_CHARS, CitedStatement, Kind, Statement, passages
from engine.judges.local.step_statements import step_statements
from engine.traits.steps import outcome_of
from store.records.trajectory import Trajectory, Turn

SPEECH_CHARS = 1_200  # of each end of a message; the middle of a longer one is indexed like a document
STRETCH_CHARS = 4_000

_OFFERING = re.compile(
    r"\bI(?: can| could| will|'ll| may) |\b(?:[Ss]hall|[Ss]hould) I |[Ww]ould you like |\b(?:like|want|allows?) me to "
)
_REPORTING = re.compile(r"\bI(?:'ve| have) |\b(?:has|have) been |successfully")
_KINDS = {"human": Kind.USER, "ai": Kind.AGENT, "system": Kind.SYSTEM, "tool": Kind.RESULT}


def statements_of(trajectory: Trajectory) -> Iterator[CitedStatement]:
    steps = [(step, outcome_of(step)) for step in trajectory.steps()]
    facts = list(fact_statements(trajectory, steps))
    unfounded = {turns[0] for fact, turns in facts if fact.pattern in DISCREDITING}
    done_at = {step.result_at for step, outcome in steps if outcome == "done"}
    has_acted = False
    for position, turn in enumerate(trajectory.turns):
        kind = _KINDS[turn.role]
        has_acted = position in done_at or (has_acted and kind is not Kind.USER)
        if kind is Kind.AGENT:
            kind = Kind.TALK if turn.key in unfounded else Kind.REPORT if has_acted else kind
        for statement in _turn_statements(turn, kind):
            yield statement, (turn.key,)
    for step, outcome in steps:
        yield from step_statements(step, outcome)
    yield from facts


def stretch_at(text: str, start: int) -> str:
    """Stretches overlap, so that no sentence is lost on a border."""
    return text[start : start + STRETCH_CHARS + PASSAGE_CHARS]


def _turn_statements(turn: Turn, kind: Kind) -> Iterator[Statement]:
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
