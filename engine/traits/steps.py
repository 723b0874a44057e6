"""What a step did: its action, how it ended, and what its result says in words."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from engine.text.grammar import past
from engine.text.tool_results import error_message
from engine.text.words import name_words, words
from engine.traits.errors import reads_as_turned_down
from engine.traits.tool_effects import effect_of
from store.records.trajectory import Step


def result_text(step: Step) -> str:
    return step.result.text if step.result else ""


StepOutcome = Literal["done", "looked", "empty", "failed"]  # "done" changed something; "looked" only read
SHORT_RESULT_CHARS = 400
MESSAGE_CHARS = 120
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


def outcome_of(step: Step) -> StepOutcome | None:
    """None where no result was recorded."""
    if step.result is None:
        return None
    text, effect = step.result.text, effect_of(step.call.name)
    if step.result.failed or (effect != "reads" and reads_as_turned_down(text)):
        return "failed"
    if effect == "acts":
        return "looked" if _AVAILABILITY.search(result_message(text)) else "done"
    if len(text) <= SHORT_RESULT_CHARS and _NOTHING.fullmatch(_unwrapped(text)):
        return "empty"
    if action_in(step) != action_of(step.call.name):  # a command ran
        return "done"
    return "done" if effect != "reads" and _CONFIRMATION.search(result_message(text)) else "looked"


def failure_message(step: Step) -> str:
    """Why it failed, in its result's words."""
    text = result_text(step)
    is_error = step.result is not None and step.result.failed
    return without_ids(error_message(text)) if is_error else result_message(text)


def result_message(result: str) -> str:
    """What a short result says in words."""
    if len(result) > SHORT_RESULT_CHARS:
        return ""
    result = _unwrapped(result)
    if result.startswith(("{", "[")):
        return without_ids(" ".join(double or single for double, single in _STATUS.findall(result)))
    is_remark = "\n" not in result.strip() and len(result) <= MESSAGE_CHARS and result not in ("None", "null")
    return without_ids(result) if is_remark else ""


def _unwrapped(result: str) -> str:
    return (block[1] if (block := _ONE_TEXT_BLOCK.match(result)) else result).strip()


def without_ids(text: str, gap: str = "") -> str:
    """Without ids and amounts, so that repeats are equal."""
    return " ".join(_IDENTIFIER.sub(gap, text[: 3 * MESSAGE_CHARS]).split())[:MESSAGE_CHARS]
