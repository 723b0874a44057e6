"""A conversation's spans as its trajectory."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from engine.ingest.spans import MADE_UP, Message, Span, outline
from engine.ingest.stitching.nesting import main_scope
from engine.ingest.stitching.pairing import CallIds, paired_turns, results_in_call_order
from engine.ingest.stitching.pieces import Piece
from engine.ingest.stitching.turn_order import turns_in_order
from engine.ingest.stitching.versions import chronology, recency
from engine.text.tool_results import reads_as_failure
from store.records.trajectory import Feedback, ToolDefinition, Trajectory, Turn

LONGEST_ID = 200


def assemble(conversation: Piece) -> Trajectory:
    """Its id is the one that it would like, and its turns have no keys yet."""
    spans = sorted((span for span in conversation.spans if span.kind != "transcript"), key=chronology)
    versions = [span for span in conversation.spans if span.kind == "transcript"]
    if len(versions) > 1:
        versions.sort(key=lambda span: (len(span.inputs), len(span.inputs[-1].text), recency(span)))
    turns = _turns(spans, versions)
    for turn in turns:
        if turn.role == "tool" and not turn.failed:
            turn.failed = reads_as_failure(turn.text)
    described = versions[::-1] + spans  # the first to say something counts
    traces = list(dict.fromkeys([t for span in described for t in span.source_traces or (span.trace,) if t]))
    name = conversation.session or next(iter(traces), described[0].id).removeprefix(MADE_UP)
    trajectory = Trajectory(
        name[:LONGEST_ID],
        turns,
        tags=sorted({tag for span in described for tag in span.tags}),
        trace_ids=[trace for trace in traces if not trace.startswith(MADE_UP)],
        metadata=_metadata(described),
        tool_definitions=_tool_definitions(described),
        feedback=_feedback(spans, versions),
    )
    _set_times(trajectory, described, turns if versions else ())
    return trajectory


def _turns(spans: list[Span], versions: list[Span]) -> list[Turn]:
    scope = main_scope(spans) if spans else None
    if scope and scope.spans:
        turns = turns_in_order(scope, CallIds())
        if not versions or _has_all(turns, messages := _messages(versions)):
            return turns
        scope.spans.append(replace(versions[-1], inputs=messages))
        return turns_in_order(scope, CallIds())
    if not versions:
        return []
    turns, _ = paired_turns(_messages(versions), CallIds())
    results_in_call_order(turns)
    if model := versions[-1].model:
        for turn in turns:
            if turn.role == "ai":
                turn.model = turn.model or model
    return turns


def _has_all(turns: list[Turn], messages: Sequence[Message]) -> bool:
    told = Counter(outline(Message(turn.role, turn.text, turn.tool_calls)) for turn in turns)
    return Counter(map(outline, messages)) <= told


def _messages(versions: list[Span]) -> Sequence[Message]:
    """The longest version's, or all the rows where the conversation came as rows in several files."""
    if len(versions) == 1 or not all(version.places for version in versions):
        return versions[-1].inputs
    rows: dict[int, list[Message]] = {}
    for version in versions:
        own: dict[int, list[Message]] = {}
        for place, message in zip(version.places, version.inputs, strict=True):
            own.setdefault(place, []).append(message)
        rows |= own
    return [message for place in sorted(rows) for message in rows[place]]


def _set_times(trajectory: Trajectory, spans: list[Span], turns: Sequence[Turn]) -> None:
    times = [time for span in spans for time in (span.start, span.end) if time]
    times += [turn.started_at for turn in turns if turn.started_at]
    if times:
        trajectory.started_at, trajectory.ended_at = min(times), max(times)


def _metadata(spans: list[Span]) -> dict[str, Any]:
    metadata: dict[str, Any] = {}
    for span in reversed(spans):
        if span.metadata:
            metadata |= span.metadata
        if span.error and not span.parent and span.kind == "step":
            metadata["error"] = span.error  # the whole request failed, which no turn need show
    return metadata


def _tool_definitions(spans: list[Span]) -> list[ToolDefinition]:
    tool_sets = {id(span.tools): span.tools for span in spans if span.tools}
    definitions: dict[str, ToolDefinition] = {}
    for tools in tool_sets.values():
        for tool in tools:
            definitions.setdefault(tool.name, tool)
    return list(definitions.values())


def _feedback(spans: list[Span], versions: list[Span]) -> list[Feedback]:
    """A run's average gives way to the scores that it was made from, and an old version's to the new."""
    given = [(span, entry) for span in spans for entry in span.feedback]
    itemised = {(span.parent, entry.key) for span, entry in given if span.kind == "feedback"}
    feedback = [entry for span, entry in given if (span.id, entry.key) not in itemised]
    latest: dict[str, list[Feedback]] = {}
    for version in versions:
        latest |= {
            key: [e for e in version.feedback if e.key == key] for key in {e.key for e in version.feedback}
        }
    feedback += [entry for entries in latest.values() for entry in entries if entry not in feedback]
    return sorted(feedback, key=feedback_order)


def feedback_order(entry: Feedback) -> tuple[str, bool, float, str]:
    return entry.key, entry.score is None, entry.score or 0, entry.comment
