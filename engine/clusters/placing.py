"""Forming clusters from a sample, and placing every other conversation by its likeness to that sample."""

import random
from collections.abc import Iterator, Sequence

import numpy as np

from engine.clusters.features import Features, Vectors
from engine.clusters.identity import successors
from engine.clusters.layout import beside, lay_out
from engine.clusters.partition import Labels, nearest_centre, partition
from engine.models.local.project_language import is_multilingual
from engine.runtime.jobs import Progress
from store import clusters
from store.database import Database
from store.records.cluster import Member, Request

SAMPLE = 2_500
BATCH = 5_000


def sample_of(keys: Sequence[int]) -> list[int]:
    return random.Random(0).sample(sorted(keys), min(SAMPLE, len(keys)))


def form(db: Database, keys: Sequence[int], method: str, progress: Progress) -> None:
    """Cluster everything afresh. A group that holds much the same conversations as before keeps its id."""
    progress.begin("Finding clusters")
    sample = _Sample(db, sample_of(keys), progress)
    old = clusters.members(db, [request.trajectory for request in sample.requests])
    earlier = {row: old[r.trajectory] for row, r in enumerate(sample.requests) if r.trajectory in old}
    top, sub = partition(sample.vectors)
    top, renamed = _identify(db, top, {row: member.cluster for row, member in earlier.items()})
    sub, also_renamed = _identify(db, sub, {row: member.subcluster for row, member in earlier.items()})
    progress.begin("Drawing the map")
    positions = lay_out(sample.vectors, {row: (member.x, member.y) for row, member in earlier.items()})
    placed = [
        Member(request.trajectory, request.digest, cluster, subcluster, x, y, request.tools, late=False)
        for request, cluster, subcluster, (x, y) in zip(
            sample.requests, top.tolist(), sub.tolist(), positions.tolist(), strict=True
        )
    ]
    rest = sorted(set(keys) - {member.trajectory for member in placed})
    placed += [member for batch in sample.place(list(placed), rest, late=False) for member in batch]
    parents = dict.fromkeys(top.tolist()) | dict(zip(sub.tolist(), top.tolist(), strict=True))
    clusters.replace_all(db, parents, placed, renamed + also_renamed, method)


def extend(db: Database, founders: Sequence[int], keys: Sequence[int], progress: Progress) -> None:
    """Add conversations to the clusters that there are. No other conversation moves."""
    sample = _Sample(db, sample_of(founders), progress)
    known = clusters.members(db, [request.trajectory for request in sample.requests])
    for batch in sample.place([known[request.trajectory] for request in sample.requests], keys, late=True):
        clusters.place(db, batch)


class _Sample:
    def __init__(self, db: Database, keys: Sequence[int], progress: Progress) -> None:
        self._db, self._progress = db, progress
        self.requests = clusters.requests(db, keys)
        self._features = Features(self.requests, is_multilingual(db), progress)
        self.vectors = self._features.vectors(self.requests)

    def place(self, known: Sequence[Member], keys: Sequence[int], *, late: bool) -> Iterator[list[Member]]:
        """`known` says where the sample's own conversations are."""
        self._progress.begin("Placing conversations", len(keys))
        labels = np.array([member.subcluster for member in known])
        parents = {member.subcluster: member.cluster for member in known}
        positions = np.array([(member.x, member.y) for member in known], np.float32)
        for start in range(0, len(keys), BATCH):
            if requests := clusters.requests(self._db, keys[start : start + BATCH]):
                yield [
                    Member(r.trajectory, r.digest, parents[label], label, x, y, r.tools, late)
                    for r, label, (x, y) in zip(
                        requests, *self._locate(requests, labels, positions), strict=True
                    )
                ]
            self._progress.advance(len(requests))

    def _locate(
        self, requests: Sequence[Request], labels: Labels, positions: Vectors
    ) -> tuple[list[int], list[tuple[float, float]]]:
        vectors = self._features.vectors(requests)
        return (
            nearest_centre(self.vectors, labels, np.unique(labels).tolist(), vectors).tolist(),
            beside(self.vectors, positions, vectors, requests[0].trajectory).tolist(),
        )


def _identify(db: Database, labels: Labels, earlier: dict[int, int]) -> tuple[Labels, list[int]]:
    """Labels as cluster ids; and the kept ids whose names no longer fit."""
    kept = successors([(int(labels[row]), old) for row, old in earlier.items()])
    count = int(labels.max()) + 1
    fresh = iter(db.new_keys("cluster", count - len(kept)))
    ids = np.array([kept[label][0] if label in kept else next(fresh) for label in range(count)])
    return ids[labels], [cluster for cluster, name_fits in kept.values() if not name_fits]
