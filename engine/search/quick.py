"""The quick search: a classifier learns from the judge's verdicts, and picks what it reads next."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import lsqr

from engine.judges.hosted import HostedJudge
from engine.judges.interface import Verdict
from engine.judges.order import loaded, promise
from engine.search import features
from engine.search.results import Results
from engine.search.stopping import expected_missed, may_stop
from store import verdicts
from store.database import Database

SMALLEST_ROUND = 6
FIRST_ROUND_SHARE = 0.01  # of the candidates
ROUND_GROWTH = 0.08  # of what has been read
LARGEST_ROUND = 1_000
WORDING_WEIGHT = 0.05  # of the question's own words, which lead until there are verdicts to learn from
LEARNED_WORDING_WEIGHT = 0.16
LABELS = {"match": 1.0, "unsure": 0.5, "no": 0.0}


def read_quickly(db: Database, judge: HostedJudge, results: Results) -> Iterator[list[Verdict]]:
    """The caller adds each list to `results`. Sets `results.missed` if it stops before the end."""
    question, progress = results.search.question, judge.progress
    promising = promise(db, question, results.candidates)
    size = max(SMALLEST_ROUND, min(int(len(results.candidates) * FIRST_ROUND_SHARE), LARGEST_ROUND))
    read = sorted(results.pending, key=promising.__getitem__, reverse=True)[:size]
    judge.begin(len(read))
    yield from judge.stream(question, loaded(db, read))  # first results need not wait for the classifier
    progress.begin("Preparing the classifier", len(results.candidates))
    learner = _Learner(*features.vectors(db, results.candidates, progress), promising)
    marks = verdicts.marks(db, question)
    judge.begin(len(read) + len(results.pending))
    progress.done = len(read)
    while unread := learner.among(set(results.pending) - set(read)):
        labels = {key: LABELS[v.outcome] for key, v in results.verdicts.items() if v.outcome in LABELS}
        hits = np.array([labels[key] == 1 for key in read if key in labels], bool)
        if may_stop(hits, sum(label == 1 for label in labels.values()), len(unread)):
            results.missed = expected_missed(hits, len(unread))
            return
        size = max(size, min(int(len(read) * ROUND_GROWTH), LARGEST_ROUND))
        chosen = learner.best(labels | marks, unread, size)
        yield from judge.stream(question, loaded(db, chosen))
        read += chosen


class _Learner:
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
