"""The words that set each cluster apart, and names made of them."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from engine.clusters.words import called, said
from store.records.cluster import Request

TERMS = 8
NAME_TERMS = 3
TOOL_WORD_WEIGHT = 0.7
LEAST_RELATIVE_SCORE = 0.15
UNNAMED = "Other requests"


def distinctive_terms(requests: Sequence[Request], labels: Iterable[int]) -> dict[int, list[str]]:
    """For each label, words that many of its users say and few others do."""
    spoken: dict[int, Counter[str]] = defaultdict(Counter)
    in_tools: dict[int, Counter[str]] = defaultdict(Counter)
    for request, label in zip(requests, labels, strict=True):
        spoken[label].update(said(request))
        in_tools[label].update(called(request))
    # A word that only one request has could be a person's name or a secret.
    weights = {
        label: {
            word: w + TOOL_WORD_WEIGHT * min(in_tools[label][word], 3 * w)
            for word, w in words.items()
            if w > 1
        }
        for label, words in spoken.items()
    }
    everywhere: Counter[str] = Counter()
    for inside in weights.values():
        everywhere.update(inside)
    return {label: _best(inside, everywhere) for label, inside in weights.items()}


def names_from(terms: Mapping[int, Sequence[str]], taken: Sequence[str] = ()) -> dict[int, str]:
    """No two alike: a name that is taken gets more terms, then a number."""
    names: dict[int, str] = {}
    for label, words in terms.items():
        longer = [", ".join(words[:count]).capitalize() or UNNAMED for count in range(NAME_TERMS, TERMS + 1)]
        numbered = (f"{longer[0]} ({number})" for number in itertools.count(2))
        names[label] = next(
            name for name in itertools.chain(longer, numbered) if name not in (*taken, *names.values())
        )
    return names


def _best(weights: dict[str, float], everywhere: Counter[str]) -> list[str]:
    scores = {word: weight * math.sqrt(weight / everywhere[word]) for word, weight in weights.items()}
    least = LEAST_RELATIVE_SCORE * max(scores.values(), default=0)
    chosen: list[str] = []
    for word in sorted(scores, key=lambda word: (-scores[word], word)):
        if len(chosen) == TERMS or scores[word] < least:
            break
        if not any(word[:5].startswith(other[:5]) or other.startswith(word) for other in chosen):
            chosen.append(word)
    return chosen
