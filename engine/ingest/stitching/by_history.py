"""Conversations that have no id: a call continues the one whose whole history it sends again.

Each call is continued at most once, so two users who begin alike end up with a conversation each.
"""

from collections.abc import Sequence

from engine.ingest.spans import Message, Span, same_message, spoken, system_prompt
from engine.ingest.stitching.marks import history_mark, history_marks
from engine.ingest.stitching.pieces import Piece, history_after

DISTINCTIVE_MESSAGES = 4  # fewer than this could be the same in two conversations by chance
DISTINCTIVE_CHARS = 120
CANDIDATES = 50


def joined_by_history(pieces: Sequence[Piece]) -> list[Piece]:
    chains = _Chains()
    ends = {piece: found for piece in pieces if (found := piece.ends())}
    in_order = sorted(ends, key=lambda piece: (piece.start, len(ends[piece][0].inputs), piece.spans[0].id))
    absorbed = {piece for piece in in_order if chains.add(piece, *ends[piece]) is not piece}
    return [piece for piece in pieces if piece not in absorbed]


class _Chains:
    def __init__(self) -> None:
        self._by_tail: dict[int, dict[Piece, None]] = {}
        self._last_call: dict[Piece, Span] = {}

    def add(self, piece: Piece, first: Span, last: Span) -> Piece:
        """Returns the chain that the piece now ends."""
        chain, needs = self._continued_by(first)
        if chain:
            for tail in chain.tails:
                self._by_tail[tail].pop(chain, None)
            chain.absorb(piece)
        chain = chain or piece
        chain.needs = chain.needs + needs
        history = history_after(last)
        chain.tails = []
        if len(history) >= (DISTINCTIVE_MESSAGES if last.kind == "transcript" else 1):
            chain.tails = [history_mark(history), ~history_mark(history[-2:])]
        for tail in chain.tails:
            self._by_tail.setdefault(tail, {})[chain] = None
        self._last_call[chain] = last
        return chain

    def _continued_by(self, call: Span) -> tuple[Piece | None, list[int]]:
        """The chain that the call continues, and the marks of any history that lies between them."""
        sent = spoken(call.inputs)
        replies = [at + 1 for at, message in enumerate(sent) if message.role == "ai"]
        if call.kind == "transcript":
            lengths = list(range(DISTINCTIVE_MESSAGES, len(sent)))
        else:  # all of it, where the call before failed and this one tries again
            lengths = replies + [len(sent)] * (bool(sent) and len(sent) not in replies)
        for some in (lengths[-2:], lengths):
            marks = history_marks(sent, some)
            for at in reversed(range(len(marks))):
                if chain := self._likeliest(marks[at], call):
                    return chain, marks[at + 1 : -1]
        if not replies or call.kind == "transcript":
            return None, marks
        kept = sent[: replies[-1]]
        ending = ~history_mark(kept[-2:])
        for chain in self._ending_in(ending):
            if _is_trimmed(kept, history_after(self._last_call[chain])):
                return chain, []
        return None, [*marks, ending]

    def _ending_in(self, tail: int) -> list[Piece]:
        latest_first = reversed(self._by_tail.get(tail, {}))
        return [chain for chain, _ in zip(latest_first, range(CANDIDATES), strict=False)]

    def _likeliest(self, tail: int, call: Span) -> Piece | None:
        """The latest, of those with the same system prompt and metadata if there are any."""
        prompt = system_prompt(call.inputs)

        def likeness(chain: Piece) -> tuple[bool, bool]:
            last = self._last_call[chain]
            return system_prompt(last.inputs) == prompt, last.metadata == call.metadata

        candidates = [chain for chain in self._ending_in(tail) if _same_user(self._last_call[chain], call)]
        return max(candidates, key=likeness, default=None)


def _same_user(one: Span, other: Span) -> bool:
    a, b = one.metadata or {}, other.metadata or {}
    return all(a[key] == b[key] for key in ("user_id", "user.id", "userId") if key in a and key in b)


def _is_trimmed(kept: list[Message], history: list[Message]) -> bool:
    """Whether `kept` is how the history ends, after at most one summary or pinned message."""
    shared: list[Message] = []
    for mine, theirs in zip(reversed(kept), reversed(history), strict=False):
        if not same_message(mine, theirs) or mine.call_id != theirs.call_id:
            break
        shared.append(mine)
    return is_distinctive(shared) and len(shared) >= max(2, len(kept) - 1)


def is_distinctive(shared: Sequence[Message]) -> bool:
    """Whether two conversations would hardly have those messages in common by chance."""
    return (
        len(shared) >= DISTINCTIVE_MESSAGES
        or any(message.call_id or message.calls for message in shared)
        or sum(len(message.text) for message in shared) >= DISTINCTIVE_CHARS
    )
