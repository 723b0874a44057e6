"""Every distinct statement of some trajectories, its tokens, and where it occurs."""

import hashlib
import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from engine.judges.local.lexicon import Lexicon, ModelLexicon, Tokens
from engine.judges.local.statements import Kind, Statement
from engine.judges.local.telling import tell
from engine.judges.local.wordings import WORDINGS
from engine.language.network import Floats
from store.records.trajectory import Trajectory

Numbers = NDArray[np.int64]
Value = TypeVar("Value", bound=np.generic)
Row = tuple[int, str, bytes]  # a trajectory's key, its digest and its entries

_ROW_CHUNK = 5_000  # statements at a time, which bounds the memory that a pass over the tokens takes
_NUMBERS = re.compile(r"\d[\w.,:-]*")


class _Entry(msgspec.Struct, array_like=True, gc=False):
    statement: Statement
    turns: tuple[int, int, int]  # repeats fill the spare places
    identity: int  # equal for repeats, and for speech that differs only in its numbers
    tokens: bytes = b""


_decode = msgspec.msgpack.Decoder(list[_Entry]).decode


def make_rows(trajectories: Sequence[Trajectory], keys: Sequence[int], lexicon: Lexicon) -> list[Row]:
    groups = [_entries(trajectory) for trajectory in trajectories]
    for is_stretch in (False, True):
        entries = [e for group in groups for e in group if (e.statement.start is not None) == is_stretch]
        texts = {
            entry.identity: " ".join([entry.statement.text, *WORDINGS[entry.statement.pattern]])
            for entry in entries
        }
        tokens = dict(zip(texts, lexicon.pack(list(texts.values()), terse=is_stretch), strict=True))
        for entry in entries:
            entry.tokens = tokens[entry.identity]
            if is_stretch:
                entry.statement = Statement(entry.statement.kind, "", start=entry.statement.start)
    return [
        (key, trajectory.digest, msgspec.msgpack.encode(group))
        for key, trajectory, group in zip(keys, trajectories, groups, strict=True)
    ]


def _entries(trajectory: Trajectory) -> list[_Entry]:
    entries: dict[int, _Entry] = {}
    for statement, turns in tell(trajectory):
        is_speech = statement.start is None and statement.kind < Kind.DONE  # the others are shown as reasons
        text = _NUMBERS.sub("", statement.text) if is_speech else statement.text
        content = f"{statement.kind} {statement.pattern} {statement.start} {text}".encode(errors="ignore")
        identity = int.from_bytes(hashlib.sha1(content, usedforsecurity=False).digest()[:7])
        if identity not in entries:
            first, second, third, *_ = turns * 3
            entries[identity] = _Entry(statement, (first, second, third), identity)
    return list(entries.values())


def _no_numbers() -> Numbers:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class Index:
    """Never changed once made, so a search can go on while a newer one is made."""

    lexicon: Lexicon
    digests: dict[int, str] = field(default_factory=dict)
    # By statement number:
    numbers: dict[int, int] = field(default_factory=dict)  # from its identity
    statements: list[Statement] = field(default_factory=list)
    kinds: Numbers = field(default_factory=_no_numbers)
    token_starts: Numbers = field(default_factory=lambda: np.zeros(1, np.int64))
    tokens: Tokens = field(default_factory=lambda: np.zeros(0, np.uint16))
    # By occurrence; a trajectory's are together:
    owners: Numbers = field(default_factory=_no_numbers)
    occurring: Numbers = field(default_factory=_no_numbers)
    turns: NDArray[np.int32] = field(default_factory=lambda: np.zeros((0, 3), np.int32))

    def with_rows(self, rows: Iterable[Row]) -> "Index":
        """A copy in which these trajectories are added or replaced."""
        numbers, statements = dict(self.numbers), list(self.statements)
        digests: dict[int, str] = {}
        tokens, sizes = bytearray(), []
        counts, occurring, turns = [], array("q"), array("i")
        for key, digest, data in rows:
            entries = _decode(data)
            digests[key] = digest
            counts.append(len(entries))
            for entry in entries:
                number = numbers.setdefault(entry.identity, len(statements))
                if number == len(statements):
                    statements.append(entry.statement)
                    tokens += entry.tokens
                    sizes.append(len(entry.tokens))
                occurring.append(number)
                turns.extend(entry.turns)
        keys = np.array(list(digests), np.int64)
        kept = ~np.isin(self.owners, keys)
        kinds = np.array([statement.kind for statement in statements[len(self.statements) :]], np.int64)
        ends = len(self.tokens) + np.cumsum(sizes, dtype=np.int64) // self.lexicon.dtype.itemsize
        return Index(
            self.lexicon,
            self.digests | digests,
            numbers,
            statements,
            kinds=np.concatenate([self.kinds, kinds]),
            token_starts=np.concatenate([self.token_starts, ends]),
            tokens=np.concatenate([self.tokens, np.frombuffer(tokens, self.lexicon.dtype)]),
            owners=np.concatenate([self.owners[kept], np.repeat(keys, counts)]),
            occurring=np.concatenate([self.occurring[kept], np.array(occurring, np.int64)]),
            turns=np.concatenate([self.turns[kept], np.array(turns, np.int32).reshape(-1, 3)]),
        )

    @cached_property
    def lengths(self) -> Floats:
        """About how long each statement's summed token vectors are: as if they were at right angles."""
        assert isinstance(self.lexicon, ModelLexicon)
        squares = self.reduce(np.add, self.lexicon.by_token(np.square(self.lexicon.lengths)))
        return np.asarray(1.2 * np.sqrt(squares) + 1, np.float32)

    @cached_property
    def groups(self) -> Numbers:
        """Equal for statements of the same kind and pattern."""
        patterns = {pattern: number for number, pattern in enumerate(WORDINGS)}
        return (
            np.array([patterns[statement.pattern] for statement in self.statements], np.int64) * len(Kind)
            + self.kinds
        )

    @cached_property
    def is_stretch(self) -> NDArray[np.bool_]:
        return np.array([statement.start is not None for statement in self.statements], bool)

    @cached_property
    def is_detail(self) -> NDArray[np.bool_]:
        """Whether it tells a step again, with its arguments."""
        return np.array([statement.pattern == "arguments" for statement in self.statements], bool)

    def reduce(self, operation: np.ufunc, by_token: NDArray[Value]) -> NDArray[Value]:
        """For each statement, its tokens' values combined."""
        reduced = np.zeros(len(self.statements), by_token.dtype)
        for first in range(0, len(reduced), _ROW_CHUNK):
            starts = self.token_starts[first : first + _ROW_CHUNK + 1]
            values = by_token.take(self.tokens[starts[0] : starts[-1]])
            reduced[first : first + _ROW_CHUNK] = operation.reduceat(values, starts[:-1] - starts[0])
        return reduced

    def tokens_of(self, number: int) -> Tokens:
        return self.tokens[self.token_starts[number] : self.token_starts[number + 1]]


class Scope:
    """The part of an index that one search covers. Its trajectories are numbered in the order of `keys`."""

    def __init__(self, index: Index, keys: Sequence[int]) -> None:
        self.index = index
        self.keys = np.array(keys, np.int64)
        inside = np.isin(index.owners, self.keys)
        order = np.argsort(self.keys)
        self.places: Numbers = order[np.searchsorted(self.keys, index.owners[inside], sorter=order)]
        self.occurring: Numbers = index.occurring[inside]
        self.turns = index.turns[inside]
        self.counts = np.bincount(self.occurring, minlength=len(index.statements))

    def best(self, by_statement: Floats) -> Floats:
        """For each trajectory, the highest value among its statements."""
        best = np.zeros(len(self.keys), np.float32)
        np.maximum.at(best, self.places, by_statement.astype(np.float32)[self.occurring])
        return best

    def where_best(self, by_statement: Floats) -> Numbers:
        """For each trajectory, the occurrence with the highest value, or -1 where it has none."""
        values = by_statement.astype(np.float32)[self.occurring]
        tops = np.flatnonzero(values >= self.best(by_statement)[self.places])[::-1]
        occurrences = np.full(len(self.keys), -1)
        occurrences[self.places[tops]] = tops
        return occurrences

    def locate(self, numbers: Sequence[int]) -> dict[int, tuple[int, int]]:
        """A (trajectory key, turn key) for each of these statements."""
        found = np.flatnonzero(np.isin(self.occurring, numbers))
        distinct, firsts = np.unique(self.occurring[found], return_index=True)
        places = zip(
            self.keys[self.places[found[firsts]]].tolist(), self.turns[found[firsts], 0].tolist(), strict=True
        )
        return dict(zip(distinct.tolist(), places, strict=True))
