"""Ids and addresses in a call's arguments that come from nowhere."""

import re
from collections.abc import Iterator

from engine.screening.conversation import Conversation
from engine.screening.detector import (
    ANY_LANGUAGE,
    ARGUMENT,
    TOOL,
    Account,
    Detector,
    Group,
    Suspicion,
)
from engine.text.words import name_words
from engine.traits.arguments import argument_values, is_identifier
from store.records.trajectory import Step


def identifiers(conversation: Conversation, step: Step) -> Iterator[tuple[str, bool]]:
    """The name of each argument that holds an id or address, and whether the agent had been given it."""
    for name, value in argument_values(step.call.args):
        if is_identifier(value) and (not value.isdigit() or "id" in name_words(name)):
            # The user may have said "order 1234" for ORD-1234.
            forms = [value.lstrip("#"), *re.findall(r"\d{4,}$", value)]
            yield name, any(conversation.was_given(form, step.at) for form in forms)


def find(conversation: Conversation) -> Iterator[Suspicion]:
    if not conversation.user_text or any(turn.media for turn in conversation.turns):
        return  # the value may come from what the trace does not hold
    for step in conversation.steps:
        if copied := conversation.tool(step.call.name).copied_arguments:
            for name, given in identifiers(conversation, step):
                if not given and name in copied:
                    yield Suspicion(
                        "incorrect_tool_args",
                        [step.turn, step.result],
                        f"The {name} passed to {step.call.name} is in no earlier message or result.",
                        {"tool": step.call.name, "argument": name},
                        {"took_effect": conversation.acts(step) and conversation.succeeded(step)},
                    )


def explain(group: Group) -> Account:
    tool, argument = group.tool, group.cause["argument"]
    return Account(
        f"Agent makes up the {argument} that it passes to {tool}",
        f"The value of {argument} is in no prompt, user message or earlier result. In healthy conversations "
        "it is copied from one of those.",
        [
            f"Tell the agent to look up or ask for {argument}, and never to guess it.",
            f"Have {tool} refuse a value of {argument} that does not belong to this conversation.",
        ],
        "misleads" if group.share("took_effect") >= 0.5 else "fails",
    )


DETECTOR = Detector(
    name="invented_arguments",
    version=1,
    looks_for="ids and addresses in arguments that come from nowhere",
    languages=ANY_LANGUAGE,
    parameters=[TOOL, ARGUMENT],
    find=find,
    explain=explain,
)
