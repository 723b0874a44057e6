"""Trajectories as sparse vectors for the quick search's classifier. It needs no downloaded model."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import TfidfTransformer

from engine.runtime.jobs import Progress
from engine.text.stems import stem
from engine.text.transcript import call_text
from engine.text.words import unjoined, words
from store import trajectories
from store.database import Database
from store.records.trajectory import Trajectory, Turn

DIMENSIONS = 2**20
TURNS_AT_EACH_END = 60
MESSAGE_CHARS = 1_000
TOOL_CHARS = 500


def vectors(db: Database, keys: Sequence[int], progress: Progress) -> tuple[list[int], sparse.csr_matrix]:
    """The keys that are still stored, and a unit row for each.

    Words, phrases, tool traffic and conduct weigh the same, however much more there is of one than another.
    """
    hasher = FeatureHasher(DIMENSIONS, input_type="string", alternate_sign=False, dtype=np.float32)
    views = (_words, _phrases, _tool_traffic, _conduct)
    parts: list[list[sparse.csr_matrix]] = [[] for _ in views]
    found: list[int] = []
    for batch in trajectories.batches(db, keys):
        for view, part in zip(views, parts, strict=True):
            part.append(hasher.transform({"", *view(trajectory)} for trajectory in batch))
        found += [trajectory.key for trajectory in batch]
        progress.advance(len(batch))
    blocks = [_weighted(sparse.vstack(parts.pop(), "csr")) / len(views) ** 0.5 for _ in views]
    return found, sparse.hstack(blocks, "csr")


def _weighted(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    shared = np.flatnonzero(counts.getnnz(axis=0) >= min(2, counts.shape[0]))
    return TfidfTransformer().fit_transform(counts[:, shared])


def _ends(trajectory: Trajectory) -> list[Turn]:
    turns = trajectory.turns
    return turns[:TURNS_AT_EACH_END] + turns[TURNS_AT_EACH_END:][-TURNS_AT_EACH_END:]


def _messages(trajectory: Trajectory) -> Iterator[tuple[str, list[str]]]:
    for turn in _ends(trajectory):
        if turn.role in ("human", "ai"):
            yield turn.role, words(unjoined(turn.text[:MESSAGE_CHARS]))


def _words(trajectory: Trajectory) -> set[str]:
    return {f"{role} {stem(word)}" for role, said in _messages(trajectory) for word in said}


def _phrases(trajectory: Trajectory) -> set[str]:
    return {
        f"{role} {first} {second}"
        for role, said in _messages(trajectory)
        for first, second in itertools.pairwise(said)
    }


def _tool_traffic(trajectory: Trajectory) -> set[str]:
    found: set[str] = set()
    for turn in _ends(trajectory):
        if turn.role == "tool":
            found.update(words(unjoined(turn.text[:TOOL_CHARS])))
        for call in turn.tool_calls:
            found.update(f"call {word}" for word in words(unjoined(call_text(call)[:TOOL_CHARS])))
    return found


def _conduct(trajectory: Trajectory) -> set[str]:
    steps = [f"{step.call.name} {bool(step.result and step.result.failed)}" for step in trajectory.steps()]
    return {
        *steps,
        *map(" ".join, itertools.pairwise(["start", *steps, "end"])),
        f"turns {len(trajectory.turns).bit_length()}",
        f"failures {sum(turn.failed for turn in trajectory.turns).bit_length()}",
    }
