"""Positions on the map: like requests lie near each other."""

import numpy as np
from scipy.linalg import orthogonal_procrustes
from sklearn.manifold import TSNE
from sklearn.neighbors import KNeighborsRegressor

from engine.clusters.features import Vectors

FEWEST_FOR_TSNE = 8
SPREAD = 0.012  # so that identical requests show as a crowd, not as one dot


def lay_out(vectors: Vectors, earlier: dict[int, tuple[float, float]]) -> Vectors:
    """About -1 to 1 on each axis, turned to match the `earlier` positions of some rows."""
    noise = np.random.default_rng(0).normal(size=(len(vectors), max(2, vectors.shape[1])))
    if len(vectors) < FEWEST_FOR_TSNE:
        positions = noise[:, :2]
    else:
        tsne = TSNE(perplexity=min(40, len(vectors) / 4), max_iter=400, angle=0.8, random_state=0)
        positions = tsne.fit_transform(vectors + noise * 1e-3)  # it fails on rows that are all the same
    positions = positions - positions.mean(axis=0)
    positions /= np.abs(positions).max() or 1
    if earlier:
        positions = positions @ orthogonal_procrustes(positions[list(earlier)], list(earlier.values()))[0]
    return np.asarray(positions, np.float32)


def beside(known: Vectors, positions: Vectors, vectors: Vectors, seed: int) -> Vectors:
    """Each row goes next to the known row that is most like it."""
    nearest = KNeighborsRegressor(1).fit(known, positions).predict(vectors)
    return np.asarray(nearest + np.random.default_rng(seed).normal(0, SPREAD, nearest.shape), np.float32)
