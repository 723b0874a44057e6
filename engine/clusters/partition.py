"""Two levels of groups, with the number on each level chosen by how well they separate."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import pairwise_distances_argmin, silhouette_score

from engine.clusters.features import Vectors

Labels = NDArray[np.int64]

MAX_CLUSTERS = 20
MAX_SUBCLUSTERS = 6
SMALLEST_CLUSTER = 4
SMALLEST_SUBCLUSTER = 8
SMALLEST_SHARE = 0.005
KINDRED = 0.2  # groups whose centres are this alike share a first-level cluster
WORTH_SPLITTING = 0.2


def partition(vectors: Vectors) -> tuple[Labels, Labels]:
    """Each row's cluster and subcluster, both numbered from 0 across all rows."""
    smallest = max(SMALLEST_CLUSTER, int(len(vectors) * SMALLEST_SHARE))
    most = min(MAX_CLUSTERS, math.isqrt(len(vectors) // 2))
    clusters = _join_kindred(vectors, _split(vectors, most, smallest, 0.0))
    subclusters = np.zeros_like(clusters)
    taken = 0
    for cluster in np.unique(clusters):
        own = vectors[clusters == cluster]
        inside = _split(own, MAX_SUBCLUSTERS, max(smallest, SMALLEST_SUBCLUSTER), WORTH_SPLITTING)
        subclusters[clusters == cluster] = inside + taken
        taken += inside.max() + 1
    return clusters, subclusters


def _split(vectors: Vectors, most: int, smallest: int, least_score: float) -> Labels:
    whole = np.zeros(len(vectors), np.int64)
    if len(vectors) < 2 * smallest:
        return whole
    tree = linkage(vectors, "ward")
    distances = np.maximum(1 - vectors @ vectors.T, 0)
    np.fill_diagonal(distances, 0)
    scored = []
    for count in range(2, min(most, len(vectors) // smallest) + 1):
        labels = _settle(vectors, fcluster(tree, count, "maxclust"), smallest)
        if labels.max() > 0:
            scored.append((silhouette_score(distances, labels, metric="precomputed"), labels))
    score, labels = max(scored, key=lambda pair: pair[0], default=(0, whole))
    return labels if score > least_score else whole


def _join_kindred(vectors: Vectors, labels: Labels) -> Labels:
    if labels.max() < 2:
        return labels
    centres = _centres(vectors, labels, range(labels.max() + 1)) - vectors.mean(axis=0)
    families = fcluster(linkage(centres, "average", metric="cosine"), 1 - KINDRED, "distance") - 1
    return np.asarray(families[labels], np.int64)


def _settle(vectors: Vectors, labels: Labels, smallest: int) -> Labels:
    """Move each row to its nearest centre, which also dissolves groups that are too small."""
    for _ in range(3):
        kept = [
            label
            for label, size in zip(*np.unique(labels, return_counts=True), strict=True)
            if size >= smallest
        ]
        labels = nearest_centre(vectors, labels, kept or [labels[0]], vectors)
    return np.unique(labels, return_inverse=True)[1]


def nearest_centre(known: Vectors, labels: Labels, choices: Sequence[int], vectors: Vectors) -> Labels:
    centres = _centres(known, labels, choices)
    return np.asarray(
        np.take(choices, pairwise_distances_argmin(vectors, centres, metric="cosine")), np.int64
    )


def _centres(vectors: Vectors, labels: Labels, choices: Sequence[int]) -> Vectors:
    return np.array([vectors[labels == label].mean(axis=0) for label in choices])
