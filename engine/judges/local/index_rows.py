"""A trajectory's row of the index. It is arrays, so that many rows load without a step for each statement."""

import hashlib
import re
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from engine.judges.local.lexicon import Lexicon
from engine.judges.local.paraphrases import PARAPHRASES
from engine.judges.local.statements import Kind, Statement
from engine.judges.local.trajectory_statements import statements_of
from store.records.trajectory import Trajectory

Row = tuple[int, str, bytes]  # a trajectory's key, its digest and its entries

PATTERNS = tuple(PARAPHRASES)
NO_START = -1
ENTRY = np.dtype(
    [
        ("identity", "<i8"),  # equal for repeats, and for speech that differs only in its numbers
        ("turns", "<i4", 3),  # repeats fill the spare places
        ("kind", "u1"),
        ("pattern", "u1"),
        ("start", "<i4"),
        ("token_count", "<i4"),
        ("text_bytes", "<i4"),
    ]
)

_NUMBERS = re.compile(r"\d[\w.,:-]*")
_PATTERN_NUMBERS = {pattern: number for number, pattern in enumerate(PATTERNS)}


class Entries(NamedTuple):
    """Its statements' records, tokens and texts, each end to end."""

    table: bytes
    tokens: bytes
    texts: bytes


decode_entries = msgspec.msgpack.Decoder(Entries).decode

_Distinct = dict[int, tuple[Statement, tuple[int, ...]]]  # by identity


def make_rows(lexicon: Lexicon, trajectories: Sequence[Trajectory]) -> list[Row]:
    by_trajectory = list(map(_distinct, trajectories))
    statements = {identity: statement for each in by_trajectory for identity, (statement, _) in each.items()}
    tokens: dict[int, bytes] = {}
    for is_stretch in (False, True):
        texts = {
            identity: " ".join([statement.text, *PARAPHRASES[statement.pattern]])
            for identity, statement in statements.items()
            if (statement.start is not None) == is_stretch
        }
        tokens.update(zip(texts, lexicon.pack(list(texts.values()), terse=is_stretch), strict=True))
    return [
        (trajectory.key, trajectory.digest, _encoded(each, tokens, lexicon))
        for trajectory, each in zip(trajectories, by_trajectory, strict=True)
    ]


def _distinct(trajectory: Trajectory) -> _Distinct:
    distinct: _Distinct = {}
    for statement, turns in statements_of(trajectory):
        is_speech = statement.start is None and statement.kind < Kind.DONE  # the others are shown as reasons
        text = _NUMBERS.sub("", statement.text) if is_speech else statement.text
        content = f"{statement.kind} {statement.pattern} {statement.start} {text}".encode(errors="ignore")
        identity = int.from_bytes(hashlib.sha1(content, usedforsecurity=False).digest()[:7])
        distinct.setdefault(identity, (statement, turns))
    return distinct


def _encoded(distinct: _Distinct, tokens: dict[int, bytes], lexicon: Lexicon) -> bytes:
    records, texts, token_bytes = [], [], lexicon.dtype.itemsize
    for identity, (statement, turns) in distinct.items():
        texts.append(text := statement.text.encode(errors="replace") if statement.start is None else b"")
        start = NO_START if statement.start is None else statement.start
        pattern, token_count = _PATTERN_NUMBERS[statement.pattern], len(tokens[identity]) // token_bytes
        records.append((identity, (turns * 3)[:3], statement.kind, pattern, start, token_count, len(text)))
    table = np.array(records, ENTRY).tobytes()
    return msgspec.msgpack.encode(
        Entries(table, b"".join(map(tokens.__getitem__, distinct)), b"".join(texts))
    )
