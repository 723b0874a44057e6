"""Arguments that a tool rejected, or that break its schema."""

import re
from collections.abc import Iterator

from engine.screening.conversation import Conversation
from engine.screening.detector import (
    ARGUMENT,
    TOOL,
    Account,
    Detector,
    Group,
    Parameter,
    SearchFact,
    Shown,
    Suspicion,
)
from engine.screening.failed_calls import failed_action
from engine.screening.schemas import json_type, schema_problem
from engine.text.stop_words import STOP_WORDS
from engine.text.tool_results import error_message
from engine.text.words import content_words
from engine.traits.arguments import argument_values, is_identifier
from engine.traits.errors import ErrorKind, error_kind, error_template, is_bad_query
from engine.traits.steps import result_text
from engine.traits.tool_effects import effect_of
from store.records.trajectory import Step

ERROR_KEY_WORDS = 4
HABITUAL = 5  # conversations: from here on, a mistake matters even if the agent always corrects it

_QUERY = re.compile(r"\W*(?:select|with|insert|update|delete)\s", re.I)
_OVERTAKEN = re.compile(r"no longer|(?:just|already)(?: been)? (?:taken|sold)|sold out", re.I)
_MISSING = re.compile(
    r"""(?:missing|required)[^'"`\n]{0,40}['"`](\w+)['"`]|['"`]?(\w+)['"`]? (?:is (?:a )?required|Field required)"""
    r"|(?:missing|required) (?:required )?(?:field|parameter|argument|property):? (\w+)",
    re.I,
)


def find(conversation: Conversation) -> Iterator[Suspicion]:
    schemas = {tool.name: tool.parameters for tool in conversation.trajectory.tool_definitions}
    for step in conversation.steps:
        name = step.call.name
        failed = conversation.erred(step)
        error = _error_without_values(step) if failed else None
        if problem := schema_problem(schemas.get(name), step.call.args):
            argument, error = problem[0], error or problem[1]
            cause = {"argument": argument, "error": "" if argument else "schema"}
        elif not failed or not (cause := _rejection(conversation, step, error or "")):
            continue
        yield Suspicion(
            "incorrect_tool_args",
            [step.turn, step.result],
            f"{name} rejected the call: {error}"
            if failed
            else f"The call breaks the schema of {name}: {error}",
            {"tool": name, **cause},
            {
                "error": error,
                "rejected": failed,
                "unrecovered": failed and not conversation.recovered(step),
                "is_a_no": failed and not problem and error_kind(result_text(step)) == "refused",
            },
        )


def _rejection(conversation: Conversation, step: Step, error: str) -> dict[str, str]:
    """The cause, where the call itself was at fault."""
    text, tool = result_text(step), conversation.tool(step.call.name)
    kind = error_kind(text)
    if kind in ("unavailable", "denied") or _worked_unchanged(conversation, step):
        return {}
    given = step.call.args if isinstance(step.call.args, dict) else {}
    if given and is_bad_query(text):
        query = max(given, key=lambda name: len(str(given[name])))
        if _QUERY.match(str(given[query])):
            return {"argument": query, "error": ""}
    mistyped = [k for k, v in given.items() if tool.argument_types.get(k, json_type(v)) != json_type(v)]
    named = _arguments_named(step, [*mistyped, *given, *tool.argument_types])
    if effect_of(tool.name) == "runs" and not (mistyped or (kind == "invalid" and named)):
        return {}  # a failing command is that tool's ordinary output
    if kind == "invalid" or mistyped:
        if argument := next(iter(named or mistyped), ""):
            return {"argument": argument, "error": ""}
    elif not _was_avoidable(conversation, step, kind):
        return {}
    key = [word for word in content_words(error) if not word.endswith("error")][:ERROR_KEY_WORDS]
    return {"argument": "", "error": kind if kind == "not found" else " ".join(key) or kind}


def _worked_unchanged(conversation: Conversation, step: Step) -> bool:
    """Whatever the error says, the arguments were right if the very next call repeats them and works."""
    following = next((other for other in conversation.steps if other.at > step.at), None)
    return (
        following is not None
        and (following.call.name, following.call.args) == (step.call.name, step.call.args)
        and conversation.succeeded(following)
    )


def _was_avoidable(conversation: Conversation, step: Step, kind: ErrorKind) -> bool:
    """An empty look-up, an id that the user mistyped or an offer that has just gone is not the agent's mistake."""
    if _OVERTAKEN.search(error_message(result_text(step))):
        return False
    if not conversation.acts(step):
        return kind != "not found" and conversation.recovered(step)
    missing = [value for _, value in argument_values(step.call.args) if value in result_text(step)]
    return kind != "not found" or not any(
        is_identifier(value) and value.lower() in conversation.user_text for value in missing
    )


def _arguments_named(step: Step, candidates: list[str]) -> list[str]:
    """The arguments that the error speaks of, by name or else by value, the first mentioned first."""
    text = f"{error_message(result_text(step))} {result_text(step)[:600]}".replace(step.call.name, "")
    found = {name: re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in candidates}
    places = {name: match.start() for name, match in found.items() if match}
    if missing := _MISSING.search(text):
        places.setdefault(missing[missing.lastindex or 0], missing.start())
    by_value = [name for name, value in argument_values(step.call.args) if len(value) > 3 and value in text]
    return sorted(places, key=places.__getitem__) or by_value


def _error_without_values(step: Step) -> str:
    message = error_message(result_text(step))
    for name, value in argument_values(step.call.args):
        message = message.replace(f"'{name}'", name).replace(f'"{name}"', name)
        if len(value) > 2 and value in message:
            message = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", "…", message)
    return error_template(message)


def explain(group: Group) -> Account:
    tool, argument = group.tool, group.cause["argument"]
    if argument:
        is_vague = argument in STOP_WORDS or len(argument) <= 3
        name = f"Agent calls {tool} with an invalid {f'“{argument}” argument' if is_vague else argument}"
    else:
        error = next(iter(group.commonest("error", at_least=2)), group.cause["error"])
        error = re.sub(r"^(?:\w*Error|Fehler|Erreur|Errore?): ", "", error)
        name = f"{tool} rejects the agent's calls: {error}"
    stuck = group.share("unrecovered")
    extremes: dict[float, str] = {0: "A later call of it always works.", 1: "No later call of it works."}
    later = extremes.get(stuck, f"In {1 - stuck:.0%} of cases a later call of it works.")
    outcome = (
        f"{tool} rejects the call{group.quoted_errors()}. {later}"
        if group.share("rejected")
        else f"The call breaks the schema of {tool}{group.quoted_errors()}, though the tool does not complain."
    )
    if not argument and stuck == 1 and group.share("is_a_no") == 1:
        return Account(
            name,
            f"{outcome} The error blames no argument, so this may be a rule at work.",
            [f"If the agent could know this beforehand, state the rule in the description of {tool}."],
            "wastes",
        )
    subject = argument or "its arguments"
    costly = stuck > 0 or len(group.findings) >= HABITUAL
    return Account(
        name,
        f"{outcome} Healthy conversations get {subject} right on the first call.",
        [
            f"State the rule for {subject} in the description and schema of {tool}, with an example.",
            f"Check the arguments before {tool} runs, and return an error that says how to correct them.",
        ],
        "fails" if costly else "wastes",
    )


def _is_same_error(stored: str, found: str) -> bool:
    """A rule outlives the stop list that its words were chosen with, and may hold one that is now left out."""
    kept = content_words(stored)
    was_cut = len(stored.split()) == ERROR_KEY_WORDS
    return content_words(found)[: len(kept) if was_cut else None] == kept


def _for_search(conversation: Conversation) -> Iterator[Shown]:
    if any(map(conversation.failed, conversation.steps)):
        for found in find(conversation):
            yield (
                f"The agent tried to {failed_action(conversation, found).to_do} with wrong arguments.",
                found.turns,
            )


DETECTOR = Detector(
    name="rejected_arguments",
    version=1,
    looks_for="arguments that a tool rejected or that break its schema",
    languages="English errors; any language for schemas, argument types and corrected calls",
    parameters=[TOOL, ARGUMENT, Parameter("error", "the error is like “{}”", _is_same_error)],
    find=find,
    explain=explain,
    search=[
        SearchFact(
            _for_search,
            ["The agent called a tool with wrong or invalid arguments.", "A tool rejected bad parameters."],
            denies_action=True,
        )
    ],
)
