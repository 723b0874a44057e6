"""Whether one text makes another true, by a natural-language-inference cross-encoder."""

from collections.abc import Sequence

import numpy as np

from engine.models.local.catalog import entailment_model
from engine.models.local.download import obtain
from engine.models.local.network import MAX_CHARS, Floats, load_network


def entails(pairs: Sequence[tuple[str, str]], multilingual: bool = False) -> Floats:
    """For each (premise, hypothesis), the chance that the hypothesis follows. It reads 256 tokens of a pair."""
    if not pairs:
        return np.zeros(0, np.float32)
    network = load_network(obtain(entailment_model(multilingual)))
    return network.run([(premise[:MAX_CHARS], hypothesis[:MAX_CHARS]) for premise, hypothesis in pairs])
