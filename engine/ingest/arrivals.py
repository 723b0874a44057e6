"""Conversations as they arrive: all that can be worked out without the project, as if they were new to it."""

from collections.abc import Sequence

from msgspec import Struct

from engine.ingest import links
from engine.ingest.ledger import unpack
from engine.ingest.restitch import Rewrite, as_new
from engine.ingest.spans import Span
from engine.ingest.stitching.conversations import conversations_in
from engine.ingest.stitching.pieces import Piece

TURN_CHARS = 100  # what a turn takes beside its text


class Arrival(Struct, eq=False):
    rewrite: Rewrite
    sought: list[int]  # a conversation that has one of these links may be the same one
    chars: int

    def spans(self) -> list[Span]:
        return unpack(self.rewrite.row.spans, self.rewrite.trajectory.turns)


def arrivals_in(spans: Sequence[Span], import_id: int) -> list[Arrival]:
    claim = (import_id,)
    for span in spans:
        span.arrived_in(claim)
    return list(map(_arrival, conversations_in(spans)))


def joined(lots: Sequence[Sequence[Arrival]]) -> list[Arrival]:
    """Lots that were read apart, as if they had been read together."""
    lots_with: dict[int, set[int]] = {}
    for number, lot in enumerate(lots if len(lots) > 1 else ()):
        for arrival in lot:
            for link in arrival.rewrite.row.links:
                lots_with.setdefault(link, set()).add(number)
    places = {arrival: place for place, arrival in enumerate(each for lot in lots for each in lot)}
    touched = [
        arrival
        for number, lot in enumerate(lots)
        for arrival in lot
        if any(other != number for link in arrival.sought for other in lots_with.get(link, ()))
    ]
    spans: list[Span] = []
    span_places: dict[int, int] = {}
    pieces: list[Piece] = []
    while touched:  # halves that are joined can have a link that neither had
        for arrival in touched:
            spans += (own := arrival.spans())
            span_places |= dict.fromkeys(map(id, own), places.pop(arrival))
        pieces = conversations_in(spans)
        sought = {link for piece in pieces for link in _sought(piece)}
        touched = [arrival for arrival in places if not sought.isdisjoint(arrival.rewrite.row.links)]
    places |= {_arrival(piece): min(span_places[id(span)] for span in piece.records) for piece in pieces}
    return sorted(places, key=places.__getitem__)


def _arrival(conversation: Piece) -> Arrival:
    rewrite = as_new(conversation)
    chars = len(rewrite.row.spans) + sum(len(turn.text) + TURN_CHARS for turn in rewrite.trajectory.turns)
    return Arrival(rewrite, _sought(conversation), chars)


def _sought(conversation: Piece) -> list[int]:
    return links.shared_links(conversation) + links.sought_links(conversation)
