"""Which sampled conversations asked for the same thing, by the rare words that they share."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from engine.screening.conversation import Conversation
from engine.text.stems import stems
from store.records.profile import Precedent

REQUEST_CHARS = 600
NEIGHBOURS = 20
LEAST_LIKENESS = 0.3


def request_words(conversation: Conversation) -> list[str]:
    return sorted(stems(conversation.user_text[:REQUEST_CHARS]))


def attach_similar(conversations: Sequence[Conversation], precedents: Sequence[Precedent]) -> None:
    if not precedents or not conversations:
        return
    counts = Counter(word for precedent in precedents for word in precedent.words)
    likeness = (
        _vectors([request_words(conversation) for conversation in conversations], counts, len(precedents))
        @ _vectors([precedent.words for precedent in precedents], counts, len(precedents)).T
    ).toarray()
    for conversation, row in zip(conversations, likeness, strict=True):
        close = np.flatnonzero(row >= LEAST_LIKENESS)
        closest = close[np.argsort(-row[close], kind="stable")[: NEIGHBOURS + 1]].tolist()
        conversation.similar = [
            (float(row[at]), precedents[at])
            for at in closest
            if precedents[at].id != conversation.trajectory.id
        ]


def _vectors(requests: Sequence[list[str]], counts: Counter[str], total: int) -> csr_array:
    """Unit TF-IDF rows. A word that no precedent has still counts towards a row's length."""
    columns = {word: column for column, word in enumerate(counts)}
    values: list[float] = []
    indices: list[int] = []
    starts = [0]
    for request in requests:
        weights = [math.log(1 + total / (1 + counts[word])) for word in request]
        length = math.hypot(*weights)
        for word, weight in zip(request, weights, strict=True):
            if word in columns:
                indices.append(columns[word])
                values.append(weight / length)
        starts.append(len(indices))
    return csr_array((values, indices, starts), (len(requests), len(columns) + 1), np.float32)
