"""The order of results: the judge's scores, corrected by what people marked as matches or not."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from engine.judges.interface import Outcome, Verdict
from engine.search.results import Results
from engine.text.words import unjoined, words
from store import search_facts, trajectories, verdicts
from store.database import Database
from store.records.filters import Filters

Standing = Outcome | Literal["unread"]
Vector = dict[str, float]

RERANKED = 1_000  # the best results, which marks can move
MOST_EXAMPLES = 50
TURN_CHARS = 400
PULL = 4.0  # on the log-odds of a result that is just like a marked one
SUREST = 0.999


@dataclass(slots=True)
class Hit:
    trajectory: int
    outcome: Standing  # after the mark, if it has one
    score: float
    turns: list[int]  # keys
    reason: str = ""
    mark: bool | None = None


def ranked(db: Database, results: Results) -> list[Hit]:
    """Every candidate, best first. A mark settles its own result, and moves those like it the same way."""
    marks, known = verdicts.marks(db, results.search.question), results.verdicts
    keys = results.candidates
    if results.revision != trajectories.latest_revision(db):
        stored = trajectories.ids(db, keys)
        keys = [key for key in keys if key in stored]
    hits = [_hit(key, known.get(key), marks.get(key)) for key in keys]
    hits.sort(key=_place)
    if marked := [hit for hit in hits if hit.mark is not None]:
        movable = [
            hit for hit in hits[:RERANKED] if hit.mark is None and hit.outcome not in ("unread", "not_judged")
        ]
        _pull(db, movable, marked[:MOST_EXAMPLES] + marked[MOST_EXAMPLES:][-MOST_EXAMPLES:])
        hits.sort(key=_place)
    return hits


def match_count(db: Database, results: Results) -> int:
    marks = verdicts.marks(db, results.search.question)
    matched = {key for key, verdict in list(results.verdicts.items()) if verdict.outcome == "match"}
    return sum(marks.get(key, key in matched) for key in results.candidates)


def matches(hits: Sequence[Hit]) -> list[Hit]:
    return [hit for hit in hits if hit.outcome == "match"]


def selection(hits: Sequence[Hit]) -> dict[int, list[int]]:
    """In the shape that datasets, queues and issues take."""
    return {hit.trajectory: hit.turns for hit in hits}


def _hit(key: int, verdict: Verdict | None, mark: bool | None) -> Hit:
    hit = Hit(key, "unread", 0.0, [])
    if verdict:
        hit = Hit(key, verdict.outcome, verdict.score, verdict.turns, verdict.reason)
    if mark is not None:
        hit.outcome, hit.score, hit.mark = "match" if mark else "no", float(mark), mark
    return hit


def _place(hit: Hit) -> tuple[float, int]:
    return -hit.score, 1 if hit.mark is None else 0 if hit.mark else 2


def _pull(db: Database, hits: Sequence[Hit], examples: Sequence[Hit]) -> None:
    vectors = _vectors(db, [*hits, *examples])
    for hit in hits:
        nearest = {True: 0.0, False: 0.0}
        for example in examples:
            side = bool(example.mark)
            nearest[side] = max(nearest[side], _cosine(vectors[hit.trajectory], vectors[example.trajectory]))
        score = min(max(hit.score, 1 - SUREST), SUREST)
        odds = score / (1 - score) * math.exp(PULL * (nearest[True] - nearest[False]))
        hit.score = odds / (1 + odds)


def _vectors(db: Database, hits: Sequence[Hit]) -> dict[int, Vector]:
    """TF-IDF over the turns that show each result, its request and its tools."""
    terms: dict[int, set[str]] = {hit.trajectory: set() for hit in hits}
    for summary in trajectories.summaries(db, Filters(keys=list(terms))):
        terms[summary.key].update(words(summary.request), (f"uses {t}" for t in summary.tools))
    for turn in search_facts.shown_turns(db, selection(hits), TURN_CHARS):
        terms[turn.trajectory].update(f"{turn.role} {word}" for word in words(unjoined(turn.text)))
        terms[turn.trajectory].update(f"{tool} {turn.failed}" for tool in turn.tools)
    spread = Counter(word for held in terms.values() for word in held)
    weights = {word: math.log((1 + len(terms)) / count) for word, count in spread.items()}
    return {key: _unit({word: weights[word] for word in held}) for key, held in terms.items()}


def _unit(vector: Vector) -> Vector:
    length = math.hypot(*vector.values()) or 1.0
    return {word: weight / length for word, weight in vector.items()}


def _cosine(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    return sum(one[word] * other[word] for word in one.keys() & other.keys())
