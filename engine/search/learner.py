"""The quick search's classifier."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import lsqr

WORDING_WEIGHT = 0.05  # of the question's own words, which lead until there are verdicts to learn from
LEARNED_WORDING_WEIGHT = 0.16


class Learner:
    """Ridge regression, as a correction to the order that the question's words give."""

    def __init__(self, keys: list[int], vectors: sparse.csr_matrix, promising: dict[int, float]) -> None:
        self._rows = {key: row for row, key in enumerate(keys)}
        wording = np.array([promising[key] for key in keys], np.float32)
        wording = (wording - wording.mean()) / (wording.std() or 1)
        self._vectors = sparse.hstack([vectors, LEARNED_WORDING_WEIGHT * wording[:, None]], "csr")
        tie_breaks = np.random.default_rng(0).random(len(keys)) * 1e-6
        self._prior: NDArray[np.float64] = WORDING_WEIGHT * wording + tie_breaks

    def among(self, keys: set[int]) -> list[int]:
        return [key for key in self._rows if key in keys]

    def best(self, labels: dict[int, float], unread: list[int], count: int) -> list[int]:
        scores = self._prior
        if known := self.among(set(labels)):
            rows = [self._rows[key] for key in known]
            errors = np.array([labels[key] for key in known]) - self._prior[rows]
            scores = (
                scores + self._vectors @ lsqr(self._vectors[rows], errors, damp=1.0, atol=1e-3, btol=1e-3)[0]
            )
        order = np.argsort(-scores[[self._rows[key] for key in unread]])
        return [unread[place] for place in order[:count]]
