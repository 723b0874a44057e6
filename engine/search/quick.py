"""The quick search: a classifier learns from the judge's verdicts, and picks what it reads next."""

from collections.abc import Iterator

from engine.judges.hosted import HostedJudge
from engine.judges.interface import Verdict
from engine.judges.order import loaded, promise
from engine.search.results import Results
from store import verdicts
from store.database import Database

SMALLEST_ROUND = 6
FIRST_ROUND_SHARE = 0.01  # of the candidates
ROUND_GROWTH = 0.08  # of what has been read
LARGEST_ROUND = 1_000
LABELS = {"match": 1.0, "unsure": 0.5, "no": 0.0}


def read_quickly(db: Database, judge: HostedJudge, results: Results) -> Iterator[list[Verdict]]:
    """The caller adds each list to `results`. Sets `results.missed` if it stops before the end."""
    promising = promise(db, results.search.question, results.candidates)
    size = max(SMALLEST_ROUND, min(int(len(results.candidates) * FIRST_ROUND_SHARE), LARGEST_ROUND))
    first = sorted(results.pending, key=promising.__getitem__, reverse=True)[:size]
    judge.begin(len(first))
    yield from judge.stream(
        results.search.question, loaded(db, first)
    )  # before the classifier is even loaded
    yield from _read_on(db, judge, results, promising, first)


def _read_on(
    db: Database, judge: HostedJudge, results: Results, promising: dict[int, float], read: list[int]
) -> Iterator[list[Verdict]]:
    import numpy as np

    from engine.search import features
    from engine.search.learner import Learner
    from engine.search.stopping import expected_missed, may_stop

    question, progress, size = results.search.question, judge.progress, len(read)
    progress.begin("Preparing the classifier", len(results.candidates))
    learner = Learner(*features.vectors(db, results.candidates, progress), promising)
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
