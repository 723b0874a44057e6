"""The spans that certainly belong together: those of one trace, or of one chain of responses."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec import Struct

from engine.ingest.spans import Message, Span, spoken, system_prompt
from engine.ingest.stitching.versions import NO_TIME, chronology, whole_spans


class Piece(Struct, eq=False):
    """A conversation, or a part of one."""

    records: list[Span]  # as they arrived, and as the ledger keeps them
    spans: list[Span]  # whole, and in order within each trace
    session: str = ""
    tails: list[int] = []  # marks of the history that a later call would send
    needs: list[int] = []  # marks of the history that it was sent, and has no call for

    def absorb(self, other: "Piece") -> None:
        self.records += other.records
        self.spans += other.spans

    @property
    def start(self) -> datetime:
        return min((span.start for span in self.spans if span.start), default=NO_TIME)

    @property
    def end(self) -> datetime:
        return max((span.end or span.start or NO_TIME for span in self.spans), default=NO_TIME)

    def ends(self) -> tuple[Span, Span] | None:
        """Its main agent's first call, and the call with the most history."""
        tools = {span.id for span in self.spans if span.kind == "tool"}
        calls = [
            s for s in self.spans if s.kind in ("model", "transcript") and s.inputs and s.parent not in tools
        ]
        if not calls:
            return None
        last = max(reversed(calls), key=lambda call: len(call.inputs))
        prompt = system_prompt(last.inputs)
        return next(call for call in calls if system_prompt(call.inputs) == prompt), last


def history_after(call: Span) -> list[Message]:
    return spoken([*call.inputs, *call.outputs])


def pieces_of(records: Sequence[Span]) -> list[Piece]:
    traces: dict[str, list[Span]] = {}
    finder = _TraceFinder(records) if not all(record.trace for record in records) else None
    pieces = []
    for record in records:
        if record.kind == "transcript":
            pieces.append(Piece([record], [record], record.session))
        else:
            trace = record.trace or (finder.trace_of(record) if finder else "")
            traces.setdefault(trace, []).append(record)
    return pieces + _joined_by_response([piece for found in traces.values() for piece in _by_session(found)])


class _TraceFinder:
    """Feedback, and the runs of older SDKs, name only their parent. A root's id is its trace's."""

    def __init__(self, records: Iterable[Span]) -> None:
        self._traces = {record.id: record.trace for record in records if record.trace}
        self._parents = {record.id: record.parent for record in records if record.parent}

    def trace_of(self, record: Span) -> str:
        name, passed = record.id, set()
        while name not in self._traces and name in self._parents and name not in passed:
            passed.add(name)
            name = self._parents[name]
        trace = self._traces.get(name, min(passed) if name in passed else name)
        self._traces |= dict.fromkeys(passed, trace)
        return trace


def _by_session(records: list[Span]) -> list[Piece]:
    """One trace. A batch job's can hold several conversations; a sub-agent's own id does not make one."""
    spans = whole_spans(records)
    sessions = {span.session for span in spans} - {""}
    if len(sessions) < 2:
        return [Piece(records, spans, sessions.pop() if sessions else "")]
    by_id = {span.id: span for span in spans}
    outermost: dict[str, str] = {}
    for span in spans:
        path = {}
        while span.id not in outermost and span.id not in path:
            path[span.id] = span
            span = by_id.get(span.parent, span)
        session = outermost.get(span.id, "")
        for step in reversed(path.values()):
            session = outermost[step.id] = session or step.session
    usual = next(outermost[span.id] for span in spans if outermost[span.id])
    pieces = {session: Piece([], [], session) for session in outermost.values() if session}
    for span in spans:
        pieces[outermost[span.id] or usual].spans.append(span)
    for record in records:
        pieces[outermost[record.id] or usual].records.append(record)
    return list(pieces.values())


def _joined_by_response(pieces: list[Piece]) -> list[Piece]:
    follows = [
        (p, span.previous_response_id) for p in pieces for span in p.spans if span.previous_response_id
    ]
    if not follows:
        return pieces
    makers = {span.response_id: piece for piece in pieces for span in piece.spans if span.response_id}
    homes: dict[Piece, Piece] = {}

    def home(piece: Piece) -> Piece:
        while piece in homes:
            piece = homes[piece]
        return piece

    for piece, response in sorted(follows, key=lambda pair: chronology(pair[0].spans[0])):
        earlier, later = home(makers.setdefault(response, piece)), home(piece)
        if earlier is not later and len({earlier.session, later.session} - {""}) < 2:
            earlier.absorb(later)
            earlier.session = earlier.session or later.session
            homes[later] = earlier
    return [piece for piece in pieces if piece not in homes]
