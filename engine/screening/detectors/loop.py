"""The same steps again and again, with nothing new coming back."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import orjson

from engine.screening.conversation import Conversation
from engine.screening.detector import (
    ANY_LANGUAGE,
    TOOL,
    Account,
    Detector,
    Group,
    Parameter,
    SearchFact,
    Shown,
    Suspicion,
)
from engine.text.display import listed
from engine.text.stems import name_stems, stems
from engine.traits.arguments import argument_values
from engine.traits.errors import error_kind, error_template
from engine.traits.steps import action_of, result_text
from engine.traits.tool_effects import effect_of
from store.records.trajectory import Step

LOOP_REPEATS = 3
FAIR_RETRIES = 3  # of a passing fault; twice as many where the call works in the end
FAIR_WAITS = 20
FAIR_REWORDINGS = 4
ECHO_CHARS = 400  # a result this short may repeat its query
SUBSTANTIAL_REPLY_CHARS = 30

_VOLATILE = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.:+Z]*|\b\d{1,9}(?:\.\d{1,9} ?m?| ?m)s\b"
    r"""|(?:(?:request|req|trace|correlation|call)[_-]?id|timestamp|took|elapsed|latency|duration)\w{0,8}"""
    r"""["']?[:=] ?["']?[\w.-]+""",
    re.I,
)
_MAKES_ANOTHER = stems("create submit book refund charge")
_WITH_DIGIT = re.compile(r"\b[\w-]{0,40}\d[\w-]*")
_WAITING = re.compile(r"pending|running|queued|progress|processing|waiting|starting|building|not.ready", re.I)


def find(conversation: Conversation) -> Iterator[Suspicion]:
    yield from _repeated_calls(conversation)
    yield from _repeated_replies(conversation)


def _repeated_calls(conversation: Conversation) -> Iterator[Suspicion]:
    for exchange in conversation.exchanges:
        if len(exchange.steps) >= LOOP_REPEATS:
            for stretch in _unchanged_stretches(conversation, exchange.steps):
                if loop := _loop(conversation, stretch) or _reworded(stretch):
                    yield loop


def _call(step: Step) -> tuple[str, str]:
    try:
        return step.call.name, orjson.dumps(step.call.args, option=orjson.OPT_SORT_KEYS).decode()
    except orjson.JSONEncodeError:  # integers past 64 bits
        return step.call.name, repr(step.call.args)


def _outcome(step: Step) -> str:
    text = result_text(step)
    makes_another = name_stems(step.call.name) & _MAKES_ANOTHER and effect_of(step.call.name) == "acts"
    if makes_another and step.result and not step.result.failed:
        return _WITH_DIGIT.sub("", text[:2_000])  # a duplicate with a new id is no progress
    return error_template(text) if _passing_fault(step) else _VOLATILE.sub("", text)


def _passing_fault(step: Step) -> bool:
    return bool(step.result and step.result.failed and error_kind(step.result.text) == "unavailable")


def _unchanged_stretches(conversation: Conversation, steps: list[Step]) -> Iterator[list[Step]]:
    """Split at each new action: after an edit, running the same test again is no repeat."""
    stretch: list[Step] = []
    seen = set()
    for step in steps:
        may_change = conversation.acts(step) or effect_of(step.call.name) == "runs"
        if may_change and _call(step) not in seen:
            seen.add(_call(step))
            if not conversation.failed(step) or conversation.acts(step):
                yield stretch
                stretch = []
        stretch.append(step)
    yield stretch


def _loop(conversation: Conversation, steps: list[Step]) -> Suspicion | None:
    by_call: dict[tuple[str, str], list[Step]] = {}
    for step in steps:
        by_call.setdefault(_call(step), []).append(step)
    stuck, advancing = [], False
    for same in by_call.values():
        if len(same) > 1:
            runs = [list(run) for _, run in groupby(same, _outcome)]
            longest = max(runs, key=len)
            if len(longest) > 1 and not _is_patience(longest, moved_on=longest is not runs[-1]):
                stuck.append(longest)
            else:
                advancing = True
    if advancing:  # a pause between polls repeats too, but returns next to nothing
        stuck = [run for run in stuck if not re.search("sleep|wait|pause|delay", run[0].call.name, re.I)]
    most = max(map(len, stuck), default=0)
    cycle = sorted(
        (step for run in stuck if len(run) >= max(most - 1, 2) for step in run), key=lambda s: s.at
    )
    if most >= LOOP_REPEATS:
        cycle = cycle if _alternates(cycle) else max(stuck, key=len)
    elif not _alternates(cycle) or not _back_to_back(cycle, steps):
        return None
    tools = sorted({step.call.name for step in cycle})
    first_repeat = next(run[1] for run in stuck if any(step is cycle[0] for step in run))
    return Suspicion(
        "agent_looping",
        [first_repeat.turn, *(turn for step in cycle[:12] for turn in (step.turn, step.result))],
        f"Called {listed(tools)} {most} times with the same arguments and got the same result.",
        {"tool": tools[0], "with": "+".join(tools[1:])},
        {
            "repeats": most,
            "error": error_template(result_text(cycle[-1])) if conversation.failed(cycle[-1]) else None,
        },
    )


def _reworded(steps: list[Step]) -> Suspicion | None:
    """One query in ever new words, with the same answer each time."""
    if len(steps) <= FAIR_REWORDINGS:
        return None
    for (tool, _), same in groupby(steps, lambda step: (step.call.name, _outcome_without_echo(step))):
        run = list(same)
        if len(run) <= FAIR_REWORDINGS or effect_of(tool) in ("acts", "runs") or not run[0].result:
            continue
        queries = [set(argument_values(step.call.args)) for step in run]
        fixed = set.intersection(*queries)
        varied = [" ".join(value for _, value in query - fixed if " " in value) for query in queries]
        shared = Counter(word for query in varied for word in stems(query))
        if max(shared.values(), default=0) > FAIR_REWORDINGS:
            return Suspicion(
                "agent_looping",
                [run[1].turn, *(turn for step in run[:12] for turn in (step.turn, step.result))],
                f"Called {tool} {len(run)} times with a reworded query and got the same result.",
                {"tool": tool, "with": ""},
                {"repeats": len(run), "reworded": True},
            )
    return None


def _outcome_without_echo(step: Step) -> str:
    text = result_text(step)
    for _, value in argument_values(step.call.args) if len(text) < ECHO_CHARS else ():
        text = text.replace(value, "")
    return text


def _is_patience(run: list[Step], *, moved_on: bool) -> bool:
    if _passing_fault(run[0]):
        return len(run) <= FAIR_RETRIES * (2 if moved_on else 1)
    if not moved_on:
        return False
    return len(run) <= (FAIR_WAITS if _WAITING.search(result_text(run[0])[:400]) else LOOP_REPEATS)


def _alternates(cycle: list[Step]) -> bool:
    changes = [call for call, _ in groupby(cycle, _call)]
    return len(changes) >= 2 * len(set(changes)) >= 4


def _back_to_back(cycle: list[Step], steps: list[Step]) -> bool:
    return sum(cycle[0].at <= step.at <= cycle[-1].at for step in steps) == len(cycle)


def _repeated_replies(conversation: Conversation) -> Iterator[Suspicion]:
    for text, run in groupby(
        conversation.dialogue, lambda e: e.reply.text if e.reply and not e.steps else ""
    ):
        replies = [exchange.reply for exchange in run]
        if len(text) >= SUBSTANTIAL_REPLY_CHARS and len(replies) >= LOOP_REPEATS:
            reason = f"Gave the same reply {len(replies)} times in a row."
            yield Suspicion(
                "agent_looping",
                [*replies[1:12], replies[0]],
                reason,
                {"tool": "", "with": ""},
                {"repeats": len(replies)},
            )


def explain(group: Group) -> Account:
    repeats = group.median("repeats")
    if not group.tool:
        return Account(
            "Agent repeats the same reply whatever the user says",
            f"The agent gives one reply word for word, typically {repeats} times in a row, and the "
            "conversation does not move on.",
            ["After one repeat, have the agent rephrase, offer choices or hand over to a person."],
            "fails",
        )
    tools = listed([group.tool, *filter(None, group.cause["with"].split("+"))])
    arguments = "a reworded query" if group.share("reworded") >= 0.5 else "the same arguments"
    return Account(
        f"Agent cycles between {tools}" if group.cause["with"] else f"Agent loops on {tools}",
        f"The agent calls {tools} with {arguments}, typically {repeats} times, and gets the same "
        f"result each time{group.quoted_errors()}. Healthy conversations use the first result and move on.",
        [
            f"Stop a repeated call of {tools} in the agent loop, and tell the model that it has the result.",
            f"Check that the result of {group.tool} says plainly when it is final, empty or not worth retrying.",
        ],
        "fails" if repeats >= LOOP_REPEATS else "wastes",
    )


def _looping_calls(conversation: Conversation) -> Iterator[Shown]:
    for found in _repeated_calls(conversation):
        yield f"The agent {action_of(found.cause['tool']).done} again and again.", found.turns


def _same_replies(conversation: Conversation) -> Iterator[Shown]:
    for found in _repeated_replies(conversation):
        yield "The agent gave the same reply several times in a row.", found.turns


DETECTOR = Detector(
    name="loop",
    version=1,
    looks_for="the same calls or replies repeated with no progress",
    languages=ANY_LANGUAGE,
    parameters=[TOOL, Parameter("with", "it alternates with {}")],
    find=find,
    explain=explain,
    search=[
        SearchFact(
            _looping_calls,
            [
                "The agent was stuck in a loop.",
                "The agent repeated the same tool call many times, with no progress.",
            ],
        ),
        SearchFact(
            _same_replies,
            ["The agent kept repeating itself.", "The agent gave the same reply again and again."],
        ),
    ],
)
