"""A tool call and its result as plain sentences, which an entailment model reads far better than JSON."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from engine.judges.local.grammar import past
from engine.judges.local.statements import Kind, Statement, Told
from engine.judges.local.troubles import cause_named
from engine.outcomes import error_message, reads_as_turned_down
from engine.screening.conversation import result_text
from engine.screening.words import effect_of, name_words, words
from store.records.trajectory import Step

SHORT_RESULT_CHARS = 400
MESSAGE_CHARS = 120
ARGUMENTS_TOLD = 8
VALUE_CHARS = 60
COMMAND_CHARS = 300

_STATUS = re.compile(
    r"""(?:message|status|state|result|outcome|confirmation|reason|detail)["']: ?(?:"([^"]+)"|'([^']+)')""",
    re.I,
)
_NOTHING = re.compile(
    r"""\[\]|\{\}|(?=.*["'](?!errors|warnings)\w+["']: ?(?:\[\]|0\b|null|None))"""
    r"""\{(?:\s*["'](?:\w+["']: ?(?:\[\]|0|null|None)|(?:ok|success)["']: ?true),?)+\s*\}"""
    r"|\W*(?:no|0) (?:(?:\w+ )?(?:results?|matches|rows|hits|records|\w+ found)|(?!errors|issues|problems)\w+s)\W*",
    re.I | re.S,
)
_AVAILABILITY = re.compile(r"\b(?:un)?available\b|\bsold out\b", re.I)
_CONFIRMATION = re.compile(r"\b(?:success|confirmed|submitted|completed|created|done\b|thank you)", re.I)
_IDENTIFIER = re.compile(r"\S*\d\S{3,}|\S{3,}\d\S*")
_COMMAND_FIELDS = ("command", "cmd")
_PROGRAM = re.compile(r"(?:^|[|;&] )\s*(?:sudo )?([a-z][\w-]*(?: (?:-rf|[a-z]+)(?![\w./:-]))?)")
_TEST_RUNNER = re.compile(
    r"\b(?:pytest|unittest|tox|jest|vitest|mocha|rspec|phpunit|ctest)\b(?![.=])(?<!install pytest)"
    r"|\b(?:npm|yarn|pnpm|go|cargo|make|mvn|gradlew?|dotnet) (?:run )?test\b"
)
_ONE_TEXT_BLOCK = re.compile(r'(?:\{"content": ?)?\[\{"type": ?"text", ?"text": ?"([^"\\]*)"\}\]')
_NOT_VERBS = frozenset(
    words("status details info history is has bash shell terminal sh cmd python tests pytest")
)


class Action(NamedTuple):
    """What a tool's name says that it does."""

    verb: str  # empty where the name has none
    target: str

    @property
    def to_do(self) -> str:
        return f"{self.verb} {self.target}".strip() if self.verb else f"use the {self.target} tool"

    @property
    def done(self) -> str:
        if self.verb in ("get", "fetch", "retrieve", "find", "lookup"):
            return f"looked up {self.target}"
        if self.verb == "search":
            return f"searched for {self.target}"
        return f"{past(self.verb)} {self.target}".strip() if self.verb else f"used the {self.target} tool"


@lru_cache(10_000)
def action_of(tool: str) -> Action:
    prefix, _, name = tool.rpartition("__")  # an MCP server's
    parts, effect = name_words(name) or [name], effect_of(name)
    verbs = [word for word in parts if effect_of(word) == effect != "unknown" and word not in _NOT_VERBS]
    if verbs:
        parts.remove(verbs[0])
    return Action(verbs[0] if verbs else "", " ".join(parts or name_words(prefix.rpartition("__")[2])))


def action_in(step: Step) -> Action:
    """A shell's name says nothing, so its action is the command."""
    arguments = step.call.args if isinstance(step.call.args, dict) else {"command": step.call.args}
    command = next((arguments[name] for name in _COMMAND_FIELDS if isinstance(arguments.get(name), str)), "")
    if not command or effect_of(step.call.name) not in ("runs", "unknown"):
        return action_of(step.call.name)
    command = command[:COMMAND_CHARS].partition("\n")[0]
    if _TEST_RUNNER.search(command):
        return Action("run", "the tests")
    programs = [found for found in dict.fromkeys(_PROGRAM.findall(command)) if not found.startswith("cd")]
    return Action("run", f"the command {', '.join(programs[:3])}") if programs else action_of(step.call.name)


def outcome_of(step: Step) -> Kind | None:
    """Which kind of step it is, or None where no result was recorded."""
    if step.result is None:
        return None
    text, effect = step.result.text, effect_of(step.call.name)
    if step.result.failed or (effect != "reads" and reads_as_turned_down(text)):
        return Kind.FAILED
    if effect == "acts":
        return Kind.LOOKED if _AVAILABILITY.search(_message(text)) else Kind.DONE
    if len(text) <= SHORT_RESULT_CHARS and _NOTHING.fullmatch(_unwrapped(text)):
        return Kind.EMPTY
    if action_in(step) != action_of(step.call.name):  # a command ran
        return Kind.DONE
    return Kind.DONE if effect != "reads" and _CONFIRMATION.search(_message(text)) else Kind.LOOKED


def cause_of(step: Step) -> str:
    """Why it failed, in its result's words."""
    text = result_text(step)
    is_error = step.result is not None and step.result.failed
    return plain_words(error_message(text)) if is_error else _message(text)


def tell_step(step: Step, outcome: Kind | None) -> Iterator[Told]:
    """Once in brief, which many conversations share, and once with its arguments."""
    action = action_in(step)
    kind = outcome or Kind.LOOKED
    turns = (step.turn.key,) if step.result is None else (step.turn.key, step.result.key)
    arguments = step.call.args if isinstance(step.call.args, dict) else {"input": step.call.args}
    ending, pattern = "", ""
    message = _message(step.result.text) if step.result else ""
    if step.result is None:
        opening, ending = f"tried to {action.to_do}", ", and got no reply"
    elif kind is Kind.FAILED:
        opening, pattern = (
            f"tried to {action.to_do}",
            cause_named(step.result.text[:SHORT_RESULT_CHARS]) or "failure",
        )
        ending, turns = f", but it failed with an error: {cause_of(step) or 'no reason given'}", turns[::-1]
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
        if told := plain_words(" ".join(texts))[:VALUE_CHARS]:
            yield f"{' '.join(name_words(name))}: {told}"


def _message(result: str) -> str:
    """What a short result says in words."""
    if len(result) > SHORT_RESULT_CHARS:
        return ""
    result = _unwrapped(result)
    if result.startswith(("{", "[")):
        return plain_words(" ".join(double or single for double, single in _STATUS.findall(result)))
    is_remark = "\n" not in result.strip() and len(result) <= MESSAGE_CHARS and result not in ("None", "null")
    return plain_words(result) if is_remark else ""


def _unwrapped(result: str) -> str:
    return (block[1] if (block := _ONE_TEXT_BLOCK.match(result)) else result).strip()


def plain_words(text: str, gap: str = "") -> str:
    """Without ids and amounts, so that repeats are equal."""
    return " ".join(_IDENTIFIER.sub(gap, text[: 3 * MESSAGE_CHARS]).split())[:MESSAGE_CHARS]
