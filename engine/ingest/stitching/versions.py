"""One whole span from the records of it: repeats, halves, newer versions and logged messages."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec.structs import astuple, replace

from engine.ingest.dialects.messages import join_replies
from engine.ingest.dialects.payloads import read_response
from engine.ingest.spans import Span

NO_TIME = datetime.min


def without_repeats(spans: Iterable[Span]) -> list[Span]:
    """The first of each set of equal records, which then names the imports of them all."""
    kept: list[Span] = []
    versions: dict[tuple[object, ...], list[Span]] = {}
    for span in spans:
        known = versions.setdefault(_identity(span), [])
        for version in known:
            if version == replace(span, imports=version.imports):
                version.imports = tuple(sorted({*version.imports, *span.imports}))
                break
        else:
            known.append(span)
            kept.append(span)
    return kept


def _identity(span: Span) -> tuple[object, ...]:
    if span.kind == "transcript":
        return span.id, len(span.inputs), span.inputs[-1].text
    return (span.id, *span.places) if span.kind == "event" else (span.id, span.trace)


def whole_spans(records: Sequence[Span]) -> list[Span]:
    """One trace's spans, in the order in which they happened."""
    by_id: dict[str, list[Span]] = {}
    for record in records:
        by_id.setdefault(record.id, []).append(record)
    spans = [v[0] if len(v) == 1 and v[0].kind != "event" else _merged(v) for v in by_id.values()]
    return sorted(spans, key=chronology)


def chronology(span: Span) -> tuple[datetime, int, datetime, tuple[int, ...], str]:
    """Where clocks tie or are missing, the call with more history is the later one."""
    return span.start or NO_TIME, len(span.inputs), span.end or NO_TIME, span.places, span.id


def recency(span: Span) -> tuple[object, ...]:
    """Of two versions of a span, a finished one is the newer, and then the one imported later."""
    details = str((span.feedback, span.metadata, span.tags, span.error, span.outputs, span.start))
    return span.end is not None, span.imports[-1:], span.end or NO_TIME, len(span.inputs), details


def _merged(records: list[Span]) -> Span:
    versions = sorted((record for record in records if record.kind != "event"), key=recency)
    events = sorted((record for record in records if record.kind == "event"), key=lambda e: e.places)
    if not versions:
        versions = [replace(events[0], kind="model", inputs=(), outputs=())]
    newest_first = zip(*map(astuple, reversed(versions)), strict=True)
    span = Span(*(next(filter(None, values), values[0]) for values in newest_first))
    span.kind = next((version.kind for version in versions if version.kind != "unknown"), "step")
    span.metadata = {key: value for version in versions for key, value in (version.metadata or {}).items()}
    if span.kind == "model" and span.result and not span.outputs:  # its second half did not say what it was
        read_response(span, span.result.text)
    if events and span.kind != "tool":
        span.kind = "model"
        span.inputs = span.inputs or join_replies([message for event in events for message in event.inputs])
        span.outputs = span.outputs or [message for event in events for message in event.outputs]
        span.session = span.session or events[0].session
        span.finish_reason = span.finish_reason or events[-1].finish_reason
    return span
