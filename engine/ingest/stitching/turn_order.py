"""One agent's threads and tool runs as one list of turns, with sub-agents under the calls that ran them."""

from dataclasses import dataclass, field

from engine.ingest.spans import Message, Span, system_prompt
from engine.ingest.stitching.nesting import Scope
from engine.ingest.stitching.pairing import CallIds, Slot, paired_turns
from engine.ingest.stitching.threads import Thread, threads_of
from engine.ingest.stitching.tool_runs import latency_ms, match_tool_spans, result_of
from engine.ingest.values import as_text
from store.records.trajectory import Turn

SIDE_AGENT = "helper"  # calls beside the conversation, such as a guardrail's or a summariser's
QUOTED_CHARS = 60
RECENT_STRANDS = 64


@dataclass(eq=False)
class _Strand:
    """A thread as turns."""

    calls: list[Span]
    turns: list[Turn]
    sources: list[int]
    slots: list[Slot]
    caller: Slot | None = None
    prompt: str = ""
    inner: dict[Slot, list["_Strand"]] = field(default_factory=dict)


Placed = tuple[int, Turn]  # with the number of the span that first had it


def turns_in_order(scope: Scope, ids: CallIds) -> list[Turn]:
    strands = [_strand(thread, scope.spans, ids) for thread in threads_of(scope.spans)]
    slots = [slot for strand in strands for slot in strand.slots]
    unasked = match_tool_spans([span for span in scope.spans if span.kind == "tool"], slots)
    runs = _unasked_runs(unasked, scope.spans, ids) if unasked else []
    for slot in slots + [slot for run in runs for slot in run.slots] if scope.inner else ():
        if slot.span and (inner := scope.inner.get(slot.span.id)):
            slot.inner = _as_agent(turns_in_order(inner, ids), inner.agent or slot.call.name, slot.call.id)
    if len(strands) == 1 and not runs:
        return [turn for _, turn in _placed(strands[0])]
    own = _nest(strands, runs)
    side = _side_strands(own)
    placed: list[Placed] = []
    for strand in own + runs:
        turns = _placed(strand)
        if strand in side:
            _as_agent([turn for _, turn in turns], strand.calls[0].agent or SIDE_AGENT, None)
        placed += turns
    starts = {strand.sources[0] for strand in own}
    return _without_restated(sorted(placed, key=lambda pair: pair[0]), scope.spans, starts)


def _strand(thread: Thread, spans: list[Span], ids: CallIds) -> _Strand:
    turns, slots = paired_turns(thread.messages, ids)
    sources = thread.sources
    is_fresh = False  # sent after the last reply, so said just before its call
    for at in reversed(range(len(turns))):
        turn = turns[at]
        if at in thread.replies:
            is_fresh = True
            if turn.role == "ai":
                ends_call = at + 1 not in thread.replies or sources[at + 1] != sources[at]
                _measure(turn, spans[sources[at]], ends_call)
        elif turn.role == "ai":
            is_fresh = False
        elif turn.role == "human" and (is_fresh or at + 1 == len(turns)):
            turn.started_at = turn.started_at or spans[sources[at]].start
    for slot in slots:
        # A call that is known only from later history was made after the call before that one began.
        source = sources[slot.at] if slot.at in thread.replies else sources[slot.at] - 1
        while source >= 0 and spans[source].kind == "tool":
            source -= 1
        slot.made_at = spans[source].start if source >= 0 else None
    last = thread.calls[-1]
    if last.error and not last.outputs:  # a failure that was tried again is no part of the conversation
        turns.append(_measure(Turn("ai", last.error), last))
        sources = [*sources, next(at for at, span in enumerate(spans) if span is last)]
    return _Strand(thread.calls, turns, sources, slots, prompt=system_prompt(thread.messages))


def _measure(turn: Turn, call: Span, ends_call: bool = True) -> Turn:
    turn.model = call.model or turn.model
    turn.started_at = call.start or turn.started_at
    if ends_call:
        turn.latency_ms = latency_ms(call)
        turn.input_tokens = call.input_tokens or turn.input_tokens
        turn.output_tokens = call.output_tokens or turn.output_tokens
        turn.finish_reason = call.finish_reason or turn.finish_reason
        turn.error = turn.failed = turn.error or bool(call.error)
    return turn


def _unasked_runs(unasked: list[Span], spans: list[Span], ids: CallIds) -> list[_Strand]:
    """Tools that code ran, or that a model call without content asked for. Each gets the turn it implies."""
    groups: list[tuple[int, Span | None, list[Span]]] = []
    wanted = {id(span) for span in unasked}
    model: Span | None = None
    for source, span in enumerate(spans):
        if span.kind == "model":
            model = None if span.inputs or span.outputs else span
        elif id(span) in wanted:
            asker = model if model and model.trace == span.trace else None
            if groups and asker and groups[-1][1] is asker:
                groups[-1][2].append(span)
            else:
                groups.append((source, asker, [span]))
    runs = []
    for source, asker, tools in groups:
        turns, slots = paired_turns([Message("ai", calls=tuple(t.call for t in tools if t.call))], ids)
        for slot, tool in zip(slots, (tool for tool in tools if tool.call), strict=True):
            slot.span = tool
        turns[0].started_at = tools[0].start
        if asker:
            _measure(turns[0], asker)
        runs.append(_Strand([], turns, [source], slots))
    return runs


def _nest(strands: list[_Strand], runs: list[_Strand]) -> list[_Strand]:
    """Put each thread that ran during a tool call under that call. Returns the others."""
    own: list[_Strand] = []
    for at, strand in enumerate(strands):
        earlier = own[-RECENT_STRANDS:] + [s for s in strands[max(0, at - RECENT_STRANDS) : at] if s.caller]
        options = [
            (host, slot) for host in earlier + runs for slot in host.slots if _ran_in(strand, host, slot)
        ]
        if options:
            host, strand.caller = max(reversed(options), key=lambda option: _likeness(strand, *option))
            host.inner.setdefault(strand.caller, []).append(strand)
        else:
            own.append(strand)
    return own


def _ran_in(strand: _Strand, host: _Strand, slot: Slot) -> bool:
    first, last, tool = strand.calls[0], strand.calls[-1], slot.span
    if tool and tool.start and tool.end and first.start:
        return tool.start <= first.start and (last.end or first.start) <= tool.end and first.start < tool.end
    if not strand.sources or host.sources[slot.at] > strand.sources[0]:
        return False
    was_waiting = not slot.result or strand.sources[-1] < host.sources[slot.result_at]
    return was_waiting and any(_likeness(strand, host, slot)[:2])


def _likeness(strand: _Strand, host: _Strand, slot: Slot) -> tuple[bool, bool, bool, bool]:
    task = next((turn.text for turn in strand.turns if turn.role == "human"), "")
    arguments = slot.call.args.values() if isinstance(slot.call.args, dict) else [slot.call.args]
    answer = strand.turns[-1].text[:QUOTED_CHARS]
    return (
        any(len(text := as_text(value)) > 3 and text[:QUOTED_CHARS] in task for value in arguments),
        bool(answer and slot.result and answer in slot.result.text),
        slot not in host.inner,
        host.caller is not None,
    )


def _side_strands(strands: list[_Strand]) -> set[_Strand]:
    """Threads with one system prompt are one voice. A voice that interrupts a fuller one is beside it."""
    voices: dict[str, list[_Strand]] = {}
    for strand in strands:
        voices.setdefault(strand.prompt, []).append(strand)
    spoken_during: list[tuple[int, int]] = []
    side: set[_Strand] = set()
    for voice in sorted(voices.values(), key=lambda voice: -max(len(strand.turns) for strand in voice)):
        start, end = voice[0].sources[0], max(strand.sources[-1] for strand in voice)
        if any(start < until and since < end for since, until in spoken_during):
            side.update(voice)
        else:
            spoken_during.append((start, end))
    return side


def _placed(strand: _Strand) -> list[Placed]:
    """Its turns, in which a call's sub-agent and result follow it, in call order."""
    turns, sources = strand.turns, strand.sources
    slots_at: dict[int, list[Slot]] = {}
    for slot in strand.slots:
        slots_at.setdefault(slot.at, []).append(slot)
    answers = {slot.result_at for slot in strand.slots if slot.result}
    placed: list[Placed] = []
    for at, turn in enumerate(turns):
        if at not in answers:
            placed.append((sources[at], turn))
        for slot in slots_at.get(at, ()):
            following = list(slot.inner or ())
            for inner in strand.inner.get(slot, ()):
                name = inner.calls[0].agent or slot.call.name
                following += _as_agent([turn for _, turn in _placed(inner)], name, slot.call.id)
            if result := result_of(slot):
                following.append(result)
            placed += [(sources[at], each) for each in following]
    return placed


def _as_agent(turns: list[Turn], name: str, call_id: str | None) -> list[Turn]:
    for turn in turns:
        if not turn.agent:
            turn.agent, turn.parent_call_id = name or SIDE_AGENT, call_id
    return turns


def _without_restated(placed: list[Placed], spans: list[Span], starts: set[int]) -> list[Turn]:
    """A thread that starts afresh restates its prompt, and within one trace also the user's request."""
    first_source: dict[tuple[str | None, ...], int] = {}
    turns = []
    for source, turn in placed:
        if turn.role in ("system", "human") and not turn.parent_call_id:
            trace = spans[source].trace if turn.role == "human" else None
            is_known = first_source.setdefault((turn.role, turn.agent, trace, turn.text), source) != source
            if is_known and source in starts:
                continue
        turns.append(turn)
    return turns
