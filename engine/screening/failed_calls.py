"""The failed calls that still stand when the agent replies, and what kind of fault each is."""

import re

from engine.screening.conversation import Conversation, Exchange
from engine.screening.detector import Parameter, Suspicion
from engine.traits.arguments import argument_values, is_identifier
from engine.traits.errors import error_kind, error_template
from engine.traits.steps import Action, action_in, action_of, result_text
from engine.traits.tool_effects import effect_of
from store.records.trajectory import Step

FAULT = Parameter("fault", "the failure is of the kind “{}”")
FAULTS = {
    "unavailable": "times out or is unavailable",
    "denied": "is denied access",
    "invalid": "rejects its arguments",
    "not found": "finds nothing",
    "refused": "fails",
    "failing tests": "shows failing tests",
}
_TEST_RUN = re.compile(r"\b(?:\w*tests?|jest|rspec|mocha|tox|phpunit)\b(?![/.])")


def fault_of(step: Step) -> tuple[dict[str, str], dict[str, object]]:
    text = result_text(step)
    fault = "failing tests" if _runs_tests(step) else error_kind(text)
    return {"tool": step.call.name, "fault": fault}, {"error": error_template(text)}


def _runs_tests(step: Step) -> bool:
    """One shell does many jobs, and tests can fail with any error."""
    command = " ".join(value[:200] for _, value in argument_values(step.call.args))
    return effect_of(step.call.name) == "runs" and bool(_TEST_RUN.search(command))


def standing_failures(conversation: Conversation, exchange: Exchange) -> list[Step]:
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


def failed_action(conversation: Conversation, found: Suspicion) -> Action:
    """What the call that the suspicion cites was meant to do."""
    cited = {id(turn) for turn in found.turns}
    steps = (s for s in conversation.steps if s.call.name == found.cause["tool"] and id(s.result) in cited)
    return next(map(action_in, steps), action_of(found.cause["tool"]))
