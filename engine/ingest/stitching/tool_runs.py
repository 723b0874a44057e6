"""Which call each tool span ran. Many spans have no call id, so names, arguments and times decide."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from engine.ingest.spans import Span
from engine.ingest.stitching.pairing import Slot
from engine.ingest.stitching.versions import NO_TIME
from store.records.trajectory import Turn

CLOCK_SLACK = timedelta(milliseconds=1)
CANDIDATES = 200


def match_tool_spans(tool_spans: Sequence[Span], slots: Sequence[Slot]) -> list[Span]:
    """Give each slot its span. Returns the spans that no recorded call asked for."""
    by_id: dict[str, list[Slot]] = {}
    for slot in slots:
        by_id.setdefault(slot.given_id, []).append(slot)
    nameless = []
    for span in tool_spans:
        call_id = (span.call and span.call.id) or (span.result and span.result.call_id)
        same_id = by_id.get(call_id, ()) if call_id else ()
        if len(same_id) == 1:
            same_id[0].span = span  # where a call was tried twice, the later run gave the result
        else:
            nameless.append(span)
    return _match_by_time(nameless, slots) if nameless else []


def _match_by_time(spans: list[Span], slots: Sequence[Slot]) -> list[Span]:
    coming = sorted(slots, key=_made_at)[::-1]
    made: list[Slot] = []
    unasked = []
    for span in spans:
        while coming and (not span.start or _made_at(coming[-1]) <= span.start):
            made.append(coming.pop())
        free = [slot for slot in made[-CANDIDATES:] if not slot.span]
        if not (slot := _likeliest(span, free)) and coming and _starts_with(coming[-1], span):
            slot = _likeliest(span, [each for each in coming[:-CANDIDATES:-1] if not each.span][:1])
        if not slot and made:
            slot = _likeliest(
                span, [s for s in made[-CANDIDATES:] if s.made_at == made[-1].made_at], retry=True
            )
        if slot:
            slot.span = span
        else:
            unasked.append(span)
    return unasked


def _made_at(slot: Slot) -> datetime:
    return slot.made_at or NO_TIME


def _starts_with(slot: Slot, span: Span) -> bool:
    return span.start is not None and _made_at(slot) - span.start <= CLOCK_SLACK


def _likeliest(span: Span, slots: list[Slot], retry: bool = False) -> Slot | None:
    arguments = span.call.args if span.call else None
    text = span.result.text if span.result else None
    named = [slot for slot in slots if slot.call.name == span.name]
    if not named and not retry:
        named = [slot for slot in slots if arguments and slot.call.args == arguments]

    def likeness(slot: Slot) -> tuple[bool, datetime, bool]:
        args = slot.call.args
        is_sole_value = isinstance(args, dict) and list(args.values()) == [arguments]
        return (
            args == arguments or is_sole_value,
            _made_at(slot),
            bool(slot.result and slot.result.text == text),
        )

    return max(named, key=likeness, default=None)


def result_of(slot: Slot) -> Turn | None:
    """The history's wording where there is one, since that is what the model read, with the span's measures."""
    span, turn = slot.span, slot.result
    if not span or not (turn or span.result or span.error or span.end):
        return turn
    if not turn:
        turn = Turn("tool", span.error, tool_name=slot.call.name, call_id=slot.call.id)
        if span.result:
            turn.text, turn.media = span.result.text or span.error, span.result.media
    turn.error = turn.failed = turn.error or bool(span.error) or bool(span.result and span.result.error)
    turn.started_at, turn.latency_ms = span.start, latency_ms(span)
    return turn


def latency_ms(span: Span) -> float | None:
    if span.start and span.end and span.end >= span.start:
        return (span.end - span.start).total_seconds() * 1000
    return None
