"""Requests as vectors: the user's words, their meaning, and the tools that they led to."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import DictVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from engine.clusters.request_keywords import called, said
from engine.models.local.embeddings import quick_embed
from engine.models.local.errors import ModelUnavailableError
from engine.runtime.jobs import Progress
from store.records.cluster import Request

Vectors = NDArray[np.float32]

DIMENSIONS = 48
MAX_WORDS = 5_000


class _Vocabulary:
    """The weighted words of a request, as a sum of one vector per word."""

    def __init__(self, weigh: Callable[[Request], dict[str, float]], sample: Sequence[Request]) -> None:
        self._weigh = weigh
        bags = [weigh(request) for request in sample]
        uses = Counter(word for bag in bags for word in bag)
        self.words = sorted(word for word, count in uses.most_common(MAX_WORDS) if count > 1)
        self._columns = DictVectorizer(dtype=np.float32).fit([dict.fromkeys(self.words, 1)])
        self._rarity = np.log([(len(bags) + 1) / uses[word] for word in self.words], dtype=np.float32)

    def weights(self, requests: Sequence[Request]) -> Any:
        return normalize(self._columns.transform(map(self._weigh, requests)).multiply(self._rarity))


class Features:
    """Fitted on a sample; then gives comparable unit vectors for any request."""

    def __init__(self, sample: Sequence[Request], multilingual: bool, progress: Progress) -> None:
        spoken, tools = _Vocabulary(said, sample), _Vocabulary(called, sample)
        self._parts: list[tuple[_Vocabulary, list[Vectors]]] = []
        if spoken.words:
            spaces = [_topics(spoken.weights(sample))]
            try:
                spaces.append(quick_embed(spoken.words, multilingual))
            except ModelUnavailableError as error:
                progress.note(f"{error} Clusters are made from words alone.")
            self._parts.append((spoken, spaces))
        if tools.words:
            self._parts.append((tools, [_topics(tools.weights(sample))]))

    def vectors(self, requests: Sequence[Request]) -> Vectors:
        blocks = [np.full((len(requests), 1), 1e-3, np.float32)]  # so that an empty request has a direction
        for vocabulary, spaces in self._parts:
            weights = vocabulary.weights(requests)
            blocks += [normalize(weights @ space) for space in spaces]
        return np.asarray(normalize(np.hstack(blocks)), np.float32)


def _topics(weights: Any) -> Vectors:
    """Latent semantic analysis: words that occur together get like vectors."""
    components = randomized_svd(weights, min(DIMENSIONS, *weights.shape), random_state=0)[2]
    return np.asarray(components.T, np.float32)
