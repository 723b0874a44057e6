"""Guessing what a close reading would say of the statements that got none, from those that did."""

import numpy as np
from scipy.sparse import csr_array

from engine.judges.local.index import Index, Numbers
from engine.judges.local.lexicon import ModelLexicon
from engine.judges.local.relevance import project
from engine.judges.local.scope import highest
from engine.models.local.embeddings import unit
from engine.models.local.network import Floats

UNRELATED_LOG_ODDS = -5.0
SURE_LOG_ODDS = 4.0
ASSUMED_UNRELATED = 150  # a short list is all likely statements, so some of the rest serve as contrast
REFINED = 3_000
CLOSENESS_SCALE = 3.0
GROUP_SCALE = 0.35
NOISE, ASSUMED_NOISE = 0.3, 1.0
NEIGHBOUR_SHARPNESS = 5.0


def vectors_of(index: Index, lexicon: ModelLexicon, numbers: Numbers) -> Floats:
    """Static vectors of these statements, of about unit length."""
    rows = [index.tokens_of(number) for number in numbers.tolist()]
    tokens = np.concatenate(rows).astype(np.int32)
    is_known = tokens < len(lexicon.vectors)
    counts = csr_array(
        (is_known.astype(np.float32), tokens * is_known, np.cumsum([0, *map(len, rows)])),
        (len(rows), len(lexicon.vectors)),
    )
    vectors: Floats = counts @ lexicon.vectors / index.lengths[numbers, None]
    return vectors


def estimate_unread(
    index: Index,
    lexicon: ModelLexicon,
    closeness: Floats,
    read: Numbers,
    log_odds: Floats,
    candidates: Numbers,
) -> Floats:
    """Log-odds for every statement, by kernel ridge regression.

    The linear part of the kernel is applied to everything. The part that makes near copies of a statement
    share its verdict needs their vectors, so it is applied to the likeliest `candidates` only.
    """
    assumed = np.setdiff1d(candidates[:: max(1, len(candidates) // ASSUMED_UNRELATED)], read)
    assumed = assumed[closeness[assumed] <= np.median(closeness[read])]
    known = np.concatenate([read, assumed])
    targets = np.pad(
        np.clip(log_odds, UNRELATED_LOG_ODDS, SURE_LOG_ODDS) - UNRELATED_LOG_ODDS, (0, len(assumed))
    )
    vectors = vectors_of(index, lexicon, known)
    near, groups = CLOSENESS_SCALE * closeness[known], index.groups[known]
    kernel = vectors @ vectors.T + np.outer(near, near) + GROUP_SCALE * (groups[:, None] == groups) + 1
    kernel += _neighbourliness(vectors, groups, vectors, groups)
    noise = np.repeat([NOISE, ASSUMED_NOISE], [len(read), len(assumed)])
    weights = np.linalg.solve(kernel + np.diag(noise), targets).astype(np.float32)

    guesses = project(index, lexicon, weights @ vectors) + CLOSENESS_SCALE * closeness * (weights @ near)
    guesses += (
        GROUP_SCALE * np.bincount(groups, weights, index.groups.max() + 1)[index.groups] + weights.sum()
    )
    likeliest = highest(candidates, guesses, REFINED)
    guesses[likeliest] += (
        _neighbourliness(vectors_of(index, lexicon, likeliest), index.groups[likeliest], vectors, groups)
        @ weights
    )
    return np.asarray(guesses + UNRELATED_LOG_ODDS, np.float32)


def _neighbourliness(vectors: Floats, groups: Numbers, others: Floats, other_groups: Numbers) -> Floats:
    alike = np.exp(NEIGHBOUR_SHARPNESS * (unit(vectors) @ unit(others).T - 1))
    return np.asarray(alike * (groups[:, None] == other_groups), np.float32)
