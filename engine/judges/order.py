"""Likeliest first, for a hosted judge. It needs no model and no index, so the first request never waits."""

import math
from collections.abc import Iterator, Sequence

from engine.models.question_focus import Focus
from store import search_facts, trajectories
from store.database import Database
from store.records.filters import Filters
from store.records.trajectory import Trajectory

FIRST_BLOCK = 2_500
FIRST_BATCH = 100
BATCH = 300


def promise(db: Database, question: str, keys: Sequence[int]) -> dict[int, float]:
    """Higher where more turns hold the question's rarer words, and where a failure that it asks about is."""
    focus = Focus.of(question)
    found = search_facts.stems_found(db, keys, focus.stems) if focus.stems else {}
    holders = [sum(map(bool, column)) for column in zip(*found.values(), strict=True)]
    weights = [math.log((len(keys) + 1) / (count + 0.5)) for count in holders]
    scores = dict.fromkeys(keys, 0.0)
    for key, counts in found.items():
        scores[key] = sum(weight * count / (count + 1) for weight, count in zip(weights, counts, strict=True))
    if focus.failures and (failed := trajectories.keys(db, Filters(keys=list(keys), error=True))):
        for key in failed:
            scores[key] += math.log((len(keys) + 1) / len(failed))
    return scores


def likeliest_first(db: Database, question: str, keys: Sequence[int]) -> Iterator[Trajectory]:
    """In a large project, the best of a first block go out while the rest are being ranked."""
    head = _ranked(db, question, keys[:FIRST_BLOCK])
    yield from loaded(db, head[:FIRST_BATCH])
    rest = head[FIRST_BATCH:]
    if len(keys) > FIRST_BLOCK:
        rest = _ranked(db, question, [*rest, *keys[FIRST_BLOCK:]])
    yield from loaded(db, rest)


def _ranked(db: Database, question: str, keys: Sequence[int]) -> list[int]:
    return sorted(keys, key=promise(db, question, keys).__getitem__, reverse=True)


def loaded(db: Database, keys: Sequence[int]) -> Iterator[Trajectory]:
    for start in range(0, len(keys), BATCH):
        for batch in trajectories.batches(db, keys[start : start + BATCH]):
            yield from batch
