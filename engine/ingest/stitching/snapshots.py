"""Whole conversations under one id, of which the later have had their history trimmed or summarised."""

from collections.abc import Sequence

from msgspec.structs import replace

from engine.ingest.spans import Message, outline, same_message
from engine.ingest.stitching.by_history import is_distinctive
from engine.ingest.stitching.pieces import Piece

STAND_INS = 3  # what may come before the kept history: a pinned request, a summary and its acknowledgement
CANDIDATES = 50


class _Snapshot:
    """A conversation's own messages, and the prompts and summaries that stand before some of them."""

    def __init__(self, piece: Piece) -> None:
        self.piece = piece
        self.said: list[Message] = []
        self.asides: dict[int, list[Message]] = {}
        for message in piece.spans[0].inputs:
            if message.role == "system":
                self.asides.setdefault(len(self.said), []).append(message)
            else:
                self.said.append(message)

    def messages(self) -> list[Message]:
        return [
            message
            for at in range(len(self.said) + 1)
            for message in (*self.asides.get(at, ()), *self.said[at : at + 1])
        ]

    def is_continued(self, at: int, later: "_Snapshot", stand_ins: int) -> bool:
        """Whether `later`, after its stand-ins, goes on as this does from `at`."""
        if at <= stand_ins and (at or stand_ins or len(later.said) <= len(self.said)):
            return False  # nothing was dropped, nor can it be the same with its old results cleared
        kept = later.said[stand_ins : stand_ins + len(self.said) - at]
        known = self.said[at : at + len(kept)]
        return (
            all(map(_is_kept, kept, known))
            and same_message(kept[-1], known[-1])
            and (len(kept) > 1 or is_distinctive(kept))
        )

    def absorb(self, at: int, later: "_Snapshot", stand_ins: int) -> None:
        """A summary comes where the model first saw it: after what was known, and before what is new."""
        shift = at - stand_ins
        seam = min(len(self.said), shift + len(later.said))
        known = set(map(outline, self.messages()))
        for place, asides in [*later.asides.items(), (0, later.said[:stand_ins])]:
            if new := [message for message in asides if outline(message) not in known]:
                self.asides.setdefault(max(seam, place + shift), []).extend(new)
        self.said += later.said[seam - shift :]
        spans, latest = self.piece.spans, later.piece.spans[0]
        self.piece.absorb(later.piece)
        if len(messages := self.messages()) > len(spans[0].inputs):
            spans.remove(latest)
            spans.insert(0, replace(latest, inputs=messages))


def joined_by_overlap(pieces: Sequence[Piece]) -> list[Piece]:
    """Each piece's first span has its whole history, and that holds of those returned too."""
    snapshots = sorted(map(_Snapshot, pieces), key=_order)
    openings: dict[tuple[object, ...], list[tuple[_Snapshot, int]]] = {}
    for snapshot in snapshots:
        for stand_ins, message in enumerate(snapshot.said[: STAND_INS + 1]):
            for key in {_key([message]), _key(snapshot.said[stand_ins : stand_ins + 2])}:
                openings.setdefault(key, []).append((snapshot, stand_ins))
            if message.calls or message.role == "tool":  # these stand in for nothing
                break
    absorbed: set[Piece] = set()
    for snapshot in snapshots:
        if snapshot.piece in absorbed:
            continue
        for at, _ in enumerate(snapshot.said):  # which grows meanwhile
            for later, stand_ins in openings.get(_key(snapshot.said[at : at + 2]), [])[:CANDIDATES]:
                is_free = later is not snapshot and later.piece not in absorbed
                if is_free and snapshot.is_continued(at, later, stand_ins):
                    snapshot.absorb(at, later, stand_ins)
                    absorbed.add(later.piece)
    return [piece for piece in pieces if piece not in absorbed]


def _order(snapshot: _Snapshot) -> tuple[object, ...]:
    return snapshot.piece.start, -len(snapshot.said), list(map(outline, snapshot.messages()))


def _key(messages: Sequence[Message]) -> tuple[object, ...]:
    return tuple(message.call_id or outline(message) for message in messages)


def _is_kept(message: Message, known: Message) -> bool:
    is_cleared = (
        bool(known.call_id) and message.call_id == known.call_id and len(message.text) < len(known.text)
    )
    return is_cleared or same_message(message, known)
