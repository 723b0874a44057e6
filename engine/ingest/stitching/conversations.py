"""Which spans are one conversation. The answer depends only on the set of spans, not on their order."""

from collections.abc import Iterable

from engine.ingest.spans import Span
from engine.ingest.stitching.by_history import joined_by_history
from engine.ingest.stitching.by_session import joined_by_session
from engine.ingest.stitching.pieces import Piece, pieces_of
from engine.ingest.stitching.versions import without_repeats


def conversations_in(records: Iterable[Span]) -> list[Piece]:
    """In the order in which they first appear."""
    pieces = pieces_of(without_repeats(records))
    sessions: dict[str, list[Piece]] = {}
    for piece in pieces:
        sessions.setdefault(piece.session, []).append(piece)
    kept = set(joined_by_history(sessions.pop("", [])))
    for alike in sessions.values():
        kept.update(joined_by_session(alike))
    return [piece for piece in pieces if piece in kept]
