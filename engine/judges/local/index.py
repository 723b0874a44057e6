"""Every distinct statement of some trajectories, its tokens, and where it occurs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from engine.judges.local.index_rows import ENTRY, NO_START, PATTERNS, Entries, Row, decode_entries
from engine.judges.local.lexicon import Lexicon, ModelLexicon, Tokens
from engine.judges.local.statements import Kind, Statement
from engine.models.local.network import Floats, threads

Numbers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Value = TypeVar("Value", bound=np.generic)

_ROW_CHUNK = 5_000  # statements at a time, which bounds the memory that a pass over the tokens takes


def _empty(dtype: DTypeLike, *shape: int) -> Callable[[], NDArray[Any]]:
    return lambda: np.zeros((0, *shape), dtype)


@dataclass(frozen=True)
class Index:
    """Never changed once made, so a search can go on while a newer one is made."""

    lexicon: Lexicon
    digests: dict[int, str] = field(default_factory=dict)
    # By statement number:
    table: NDArray[Any] = field(default_factory=_empty(ENTRY))
    tokens: Tokens = field(default_factory=_empty(np.uint16))
    texts: NDArray[np.uint8] = field(default_factory=_empty(np.uint8))
    # By occurrence; a trajectory's are together:
    owners: Numbers = field(default_factory=_empty(np.int64))
    occurring: Numbers = field(default_factory=_empty(np.int64))
    turns: NDArray[np.int32] = field(default_factory=_empty(np.int32, 3))

    def __len__(self) -> int:
        return len(self.table)

    def with_rows(self, batches: Iterable[Sequence[Row]]) -> "Index":
        """A copy in which these trajectories are added or replaced."""
        digests: dict[int, str] = {}
        counts: list[int] = []
        lots: list[Entries] = []
        for rows in filter(None, batches):
            entries = [decode_entries(data) for _, _, data in rows]
            digests.update((key, digest) for key, digest, _ in rows)
            counts += (len(each.table) // ENTRY.itemsize for each in entries)
            lots.append(Entries(*map(b"".join, zip(*entries, strict=True))))
        arrived = np.frombuffer(b"".join(lot.table for lot in lots), ENTRY)
        occurring, is_new = self._numbered(arrived["identity"])
        tokens, texts, start = [self.tokens], [self.texts], 0
        while lots:  # each is let go as soon as its repeats are left out
            lot = lots.pop(0)
            own = slice(start, start := start + len(lot.table) // ENTRY.itemsize)
            is_kept = partial(np.repeat, is_new[own])
            tokens.append(np.frombuffer(lot.tokens, self.lexicon.dtype)[is_kept(arrived["token_count"][own])])
            texts.append(np.frombuffer(lot.texts, np.uint8)[is_kept(arrived["text_bytes"][own])])
        keys = np.array(list(digests), np.int64)
        kept = ~np.isin(self.owners, keys)
        return Index(
            self.lexicon,
            self.digests | digests,
            table=np.concatenate([self.table, arrived[is_new]]),
            tokens=np.concatenate(tokens),
            texts=np.concatenate(texts),
            owners=np.concatenate([self.owners[kept], np.repeat(keys, counts)]),
            occurring=np.concatenate([self.occurring[kept], occurring]),
            turns=np.concatenate([self.turns[kept], arrived["turns"]]),
        )

    def _numbered(self, identities: Numbers) -> tuple[Numbers, Flags]:
        """Each one's number, new ones in order of arrival, and whether it is the first with that number."""
        every = np.concatenate([self.table["identity"], identities])
        _, firsts, inverse = np.unique(every, return_index=True, return_inverse=True)
        is_first = np.zeros(len(every), bool)
        is_first[firsts] = True
        return (np.cumsum(is_first) - 1)[firsts][inverse[len(self) :]], is_first[len(self) :]

    def statement(self, number: int) -> Statement:
        entry = self.table[number]
        text = self.texts[self._text_starts[number] : self._text_starts[number + 1]].tobytes().decode()
        start = None if entry["start"] == NO_START else int(entry["start"])
        return Statement(Kind(entry["kind"]), text, PATTERNS[entry["pattern"]], start)

    @cached_property
    def kinds(self) -> NDArray[np.uint8]:
        return self.table["kind"].copy()

    @cached_property
    def lengths(self) -> Floats:
        """About how long each statement's summed token vectors are: as if they were at right angles."""
        assert isinstance(self.lexicon, ModelLexicon)
        squares = self.reduce(np.add, self.lexicon.by_token(np.square(self.lexicon.lengths)))
        return np.asarray(1.2 * np.sqrt(squares) + 1, np.float32)

    @cached_property
    def groups(self) -> Numbers:
        """Equal for statements of the same kind and pattern."""
        return self.table["pattern"].astype(np.int64) * len(Kind) + self.kinds

    @cached_property
    def is_stretch(self) -> Flags:
        return np.asarray(self.table["start"] != NO_START)

    @cached_property
    def is_detail(self) -> Flags:
        """Whether it tells a step again, with its arguments."""
        return np.asarray(self.table["pattern"] == PATTERNS.index("arguments"))

    def reduce(self, operation: np.ufunc, by_token: NDArray[Value]) -> NDArray[Value]:
        """For each statement, its tokens' values combined."""
        reduced, token_starts = np.zeros(len(self), by_token.dtype), self._token_starts

        def reduce_chunk(first: int) -> None:
            starts = token_starts[first : first + _ROW_CHUNK + 1]
            values = by_token.take(self.tokens[starts[0] : starts[-1]], mode="wrap")
            reduced[first : first + _ROW_CHUNK] = operation.reduceat(values, starts[:-1] - starts[0])

        list(threads().map(reduce_chunk, range(0, len(self), _ROW_CHUNK)))
        return reduced

    def tokens_of(self, number: int) -> Tokens:
        return self.tokens[self._token_starts[number] : self._token_starts[number + 1]]

    @cached_property
    def _token_starts(self) -> Numbers:
        return np.cumulative_sum(self.table["token_count"], dtype=np.int64, include_initial=True)

    @cached_property
    def _text_starts(self) -> Numbers:
        return np.cumulative_sum(self.table["text_bytes"], dtype=np.int64, include_initial=True)
