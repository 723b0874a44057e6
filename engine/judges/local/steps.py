"""A tool call and its result as plain sentences, which an entailment model reads far better than JSON."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from engine.judges.local.grammar import CHANGING_VERBS, READING_VERBS, name_words, past
from engine.judges.local.statements import Kind, Statement, Told
from engine.outcomes import error_message, reads_as_turned_down
from store.records.trajectory import Step

SHORT_RESULT_CHARS = 400
MESSAGE_CHARS = 120
ARGUMENTS_TOLD = 8
VALUE_CHARS = 60

_STATUS = re.compile(
    r"""(?:message|status|state|result|outcome|confirmation|reason|detail)["']: ?(?:"([^"]+)"|'([^']+)')""",
    re.I,
)
_NOTHING = re.compile(
    r"""\[\]|\{\}|\{(?:\s*["']\w+["']: ?(?:\[\]|0|null|None),?)+\s*\}|(?:no|0) (?:\w+ )?(?:results?|matches|\w+ found)\W*""",
    re.I,
)
_AVAILABLE = re.compile(r"\bavailable\b", re.I)
_UNAVAILABLE = re.compile(r"\b(?:un|not |no longer )available\b|\bsold out\b", re.I)
_IDENTIFIER = re.compile(r"\S*\d\S{3,}|\S{3,}\d\S*")


class Action(NamedTuple):
    """What a tool's name says that it does."""

    verb: str  # empty where the name has none
    target: str

    @property
    def to_do(self) -> str:
        return f"{self.verb} {self.target}".strip() if self.verb else f"use the {self.target} tool"

    @property
    def done(self) -> str:
        if self.verb in ("get", "fetch", "retrieve", "find"):
            return f"looked up {self.target}"
        if self.verb == "search":
            return f"searched for {self.target}"
        return f"{past(self.verb)} {self.target}".strip() if self.verb else f"used the {self.target} tool"


@lru_cache(10_000)
def action_of(tool: str) -> Action:
    words = name_words(tool.rpartition("__")[2]) or [tool]
    verbs = [word for word in words if word in CHANGING_VERBS or word in READING_VERBS]
    if not verbs:
        return Action("", " ".join(words))
    # In "order_search" and "report_delete" the first is a noun; in "cancel_order" the last is.
    verb = verbs[-1] if words[0] in _ALSO_NOUNS and verbs[-1] not in _ALSO_NOUNS else verbs[0]
    words.remove(verb)
    return Action(verb, " ".join(words))


_ALSO_NOUNS = frozenset(
    ["order", "issue", "report", "request", "log", "plan", "post", "call", "commit", "list", "refund", "return", "schedule", "book"]
)


def outcome_of(step: Step) -> Kind | None:
    """Which kind of step it is, or None where no result was recorded."""
    if step.result is None:
        return None
    if step.result.failed:
        return Kind.FAILED
    text = step.result.text
    changes = action_of(step.call.name).verb in CHANGING_VERBS
    if len(text) > SHORT_RESULT_CHARS:
        return Kind.DONE if changes else Kind.LOOKED
    if not changes:
        return Kind.EMPTY if _NOTHING.fullmatch(text.strip()) else Kind.LOOKED
    if reads_as_turned_down(text):
        return Kind.FAILED
    return (
        Kind.LOOKED if _AVAILABLE.search(text := _message(text)) or _UNAVAILABLE.search(text) else Kind.DONE
    )


def tell_step(step: Step, outcome: Kind | None) -> Iterator[Told]:
    """Once in brief, which many conversations share, and once with its arguments."""
    action = action_of(step.call.name)
    kind = outcome or Kind.LOOKED
    turns = (step.turn.key,) if step.result is None else (step.turn.key, step.result.key)
    arguments = step.call.args if isinstance(step.call.args, dict) else {"input": step.call.args}
    ending, pattern = "", ""
    message = _message(step.result.text) if step.result else ""
    if step.result is None:
        opening, ending = f"tried to {action.to_do}", ", and got no reply"
    elif kind is Kind.FAILED:
        opening, pattern = f"tried to {action.to_do}", "failure"
        cause = _without_identifiers(error_message(step.result.text)) if step.result.failed else message
        ending, turns = f", but it failed with an error: {cause or 'no reason given'}", turns[::-1]
    elif kind is Kind.EMPTY:
        opening, ending, pattern = action.done, ", but found nothing: the result was empty", "empty"
    elif kind is Kind.LOOKED and action.verb in CHANGING_VERBS:
        opening, ending = f"only checked whether it could {action.to_do}", f": {message}"
    else:
        opening = f"successfully {action.done}" if kind is Kind.DONE else action.done
        ending = f". Result: {message}" if message else ""
    fields = ", ".join(_field_words(tuple(arguments))) if kind is Kind.DONE else ""
    yield Statement(kind, _sentence(opening, fields, ending), pattern), turns
    if values := ", ".join(_values(arguments)):
        yield Statement(kind, _sentence(opening, values, ending)), turns


def _sentence(opening: str, details: str, ending: str) -> str:
    return f"The agent {opening}{f' ({details})' if details else ''}{ending}".rstrip(". ") + "."


@lru_cache(10_000)
def _field_words(names: tuple[str, ...]) -> list[str]:
    fields = [name_words(name) for name in names[:ARGUMENTS_TOLD]]
    return [" ".join(words) for words in fields if words and "id" not in words]


def _values(arguments: dict[str, Any]) -> Iterator[str]:
    for name, value in list(arguments.items())[:ARGUMENTS_TOLD]:
        items = value[:3] if isinstance(value, list) else [value]
        texts = [item[: 2 * VALUE_CHARS].strip('"') for item in items if isinstance(item, str)]
        if told := _without_identifiers(" ".join(texts))[:VALUE_CHARS]:
            yield f"{' '.join(name_words(name))}: {told}"


def _message(result: str) -> str:
    """What a short result says in words."""
    if len(result) > SHORT_RESULT_CHARS:
        return ""
    if result.startswith(("{", "[")):
        return _without_identifiers(" ".join(double or single for double, single in _STATUS.findall(result)))
    is_remark = "\n" not in result.strip() and len(result) <= MESSAGE_CHARS and result not in ("None", "null")
    return _without_identifiers(result) if is_remark else ""


def _without_identifiers(text: str) -> str:
    return " ".join(_IDENTIFIER.sub("", text).split())[:MESSAGE_CHARS]
