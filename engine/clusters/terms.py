"""The words and phrases that set each cluster apart, and names made of them."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from engine.clusters.request_keywords import Pair, called, neighbours, proper_names, said
from engine.text.stems import stem
from store.records.cluster import Request

TERMS = 8
NAME_WORDS = 3
TOOL_WORD_WEIGHT = 0.7
LEAST_RELATIVE_SCORE = 0.15
TYPICAL_SHARE = 0.3  # of the requests, for a word to follow the first
PHRASE_SHARE = 0.35  # of a word's uses, for the phrase to stand in its place
UNNAMED = "Other requests"
# They help to tell requests apart, but in a name they say nothing.
VAGUE = """
say says said saying tell told ask asked asking come comes came coming send sent give gave given take takes took taken
went gone gets getting made makes making keep keeps kept pick picked turn turned seems looks shows happen happened
thought mean meant used tried expect expected changed check checking find finding
big bigger small smaller long longer short shorter old older good better best bad badly worth different right sure
ahead instead twice ago later earlier currently recently quickly maybe probably possibly exactly unfortunately
number numbers kind sort bit mind people person stuff information info details question questions request www com
time times day days week weeks weekend month months year years tomorrow tonight yesterday
use using look looking new name things lot fine perfect back today morning afternoon evening soon
first last next two three few most same own under above below between during until
monday tuesday wednesday thursday friday saturday sunday
"""
_VAGUE = frozenset(VAGUE.split())


def distinctive_terms(requests: Sequence[Request], labels: Iterable[int]) -> dict[int, list[str]]:
    """For each label, what many of its users say and few others do."""
    usages: dict[int, _Usage] = defaultdict(_Usage)
    for request, label in zip(requests, labels, strict=True):
        usages[label].add(request)
    everywhere: Counter[str] = Counter()
    for usage in usages.values():
        everywhere.update(usage.weights())
    return {label: _best(usage, everywhere) for label, usage in usages.items()}


def names_from(terms: Mapping[int, Sequence[str]], taken: Sequence[str] = ()) -> dict[int, str]:
    """No two alike: a name that is taken gets more terms, then a number."""
    names: dict[int, str] = {}
    for label, own in terms.items():
        lengths = itertools.accumulate(len(term.split()) for term in own)
        fewest = 1 + sum(length < NAME_WORDS for length in lengths)
        longer = [", ".join(own[:count]).capitalize() or UNNAMED for count in range(fewest, TERMS + 1)]
        numbered = (f"{longer[0]} ({number})" for number in itertools.count(2))
        names[label] = next(
            name for name in itertools.chain(longer, numbered) if name not in (*taken, *names.values())
        )
    return names


class _Usage:
    """What one cluster's requests say and call."""

    def __init__(self) -> None:
        self._requests = 0
        self._spoken: Counter[str] = Counter()
        self._capitalised: Counter[str] = Counter()
        self._in_tools: Counter[str] = Counter()
        self._pairs: Counter[Pair] = Counter()

    def add(self, request: Request) -> None:
        spoken = said(request)
        self._requests += 1
        self._spoken.update(spoken)
        self._capitalised.update({word: spoken[word] for word in proper_names(request) & spoken.keys()})
        self._in_tools.update(called(request))
        self._pairs.update(neighbours(request))

    def weights(self) -> dict[str, float]:
        # A word that only one request has could be a person's name or a secret.
        return {
            word: weight + TOOL_WORD_WEIGHT * min(self._in_tools[word], 3 * weight)
            for word, weight in self._spoken.items()
            if weight > 1 and word not in _VAGUE
        }

    def is_proper_name(self, word: str) -> bool:
        return self._capitalised[word] > self._spoken[word] / 2 and not self._in_tools[word]

    def is_typical(self, word: str) -> bool:
        """Not one of the people, places or products that a few requests happen to name."""
        return self._spoken[word] >= TYPICAL_SHARE * self._requests and not self.is_proper_name(word)

    def phrase(self, word: str, partners: Iterable[str]) -> tuple[str, ...]:
        """The word with the one that it most often stands beside, if it often does."""
        fitting = (other for other in partners if self.is_proper_name(word) or not self.is_proper_name(other))
        pairs = [pair for other in fitting for pair in ((word, other), (other, word))]
        best = max(pairs, key=self._pairs.__getitem__, default=None)
        return best if best and self._pairs[best] > max(1, PHRASE_SHARE * self._spoken[word]) else (word,)


def _best(usage: _Usage, everywhere: Counter[str]) -> list[str]:
    scores = {word: w * math.sqrt(w / everywhere[word]) for word, w in usage.weights().items()}
    least = LEAST_RELATIVE_SCORE * max(scores.values(), default=0)
    left = sorted(scores, key=lambda word: (-scores[word], word))
    terms: list[str] = []
    while left and len(terms) < TERMS and scores[left[0]] >= least:
        word = left.pop(0)
        if terms and not usage.is_typical(word):
            continue
        phrase = usage.phrase(word, left)
        terms.append(" ".join(phrase))
        left = [other for other in left if stem(other) not in map(stem, phrase)]
    return terms
