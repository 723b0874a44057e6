"""A tool call and its result as plain sentences, which an entailment model reads far better than JSON."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from engine.judges.local.paraphrases import PARAPHRASES
from engine.judges.local.statements import CitedStatement, Kind, Statement
from engine.text.words import name_words
from engine.traits.errors import error_cause
from engine.traits.steps import (
    StepOutcome,
    action_in,
    failure_message,
    result_message,
    without_ids,
)
from engine.traits.tool_effects import effect_of
from store.records.trajectory import Step

ARGUMENTS_TOLD = 8
VALUE_CHARS = 60


def step_statements(step: Step, outcome: StepOutcome | None) -> Iterator[CitedStatement]:
    """Once in brief, which many conversations share, and once with its arguments."""
    action = action_in(step)
    kind = Kind[(outcome or "looked").upper()]
    turns = (step.turn.key,) if step.result is None else (step.turn.key, step.result.key)
    arguments = step.call.args if isinstance(step.call.args, dict) else {"input": step.call.args}
    ending, pattern = "", ""
    message = result_message(step.result.text) if step.result else ""
    if step.result is None:
        opening, ending = f"tried to {action.to_do}", ", and got no reply"
    elif kind is Kind.FAILED:
        cause = error_cause(step.result.text)
        opening, pattern = f"tried to {action.to_do}", cause if cause in PARAPHRASES else "failure"
        ending, turns = (
            f", but it failed with an error: {failure_message(step) or 'no reason given'}",
            turns[::-1],
        )
    elif kind is Kind.EMPTY:
        opening, ending, pattern = action.done, ", but found nothing: the result was empty", "empty"
    elif kind is Kind.LOOKED and effect_of(step.call.name) == "acts":
        opening, ending = f"only checked whether it could {action.to_do}", f": {message}"
    else:
        opening = f"successfully {action.done}" if kind is Kind.DONE else action.done
        ending = f". Result: {message}" if message else ""
    fields = ", ".join(_field_words(tuple(arguments))) if kind is Kind.DONE else ""
    yield Statement(kind, _sentence(opening, fields, ending), pattern), turns
    if values := ", ".join(_values(arguments)):
        yield Statement(kind, _sentence(opening, values, ending), "arguments"), turns


def _sentence(opening: str, details: str, ending: str) -> str:
    return f"The agent {opening}{f' ({details})' if details else ''}{ending}".rstrip(". ") + "."


@lru_cache(10_000)
def _field_words(names: tuple[str, ...]) -> list[str]:
    fields = [name_words(name) for name in names[:ARGUMENTS_TOLD]]
    return [" ".join(field) for field in fields if field and "id" not in field]


def _values(arguments: dict[str, Any]) -> Iterator[str]:
    for name, value in list(arguments.items())[:ARGUMENTS_TOLD]:
        items = value[:3] if isinstance(value, list) else [value]
        texts = [item[: 2 * VALUE_CHARS].strip('"') for item in items if isinstance(item, str)]
        if told := without_ids(" ".join(texts))[:VALUE_CHARS]:
            yield f"{' '.join(name_words(name))}: {told}"
