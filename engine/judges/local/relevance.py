"""The cheap first stage: how likely every statement is to bear on a claim, from its kind and its words."""

import numpy as np

from engine.judges.local.index import Flags, Index
from engine.judges.local.index_rows import PATTERNS
from engine.judges.local.lexicon import Lexicon, ModelLexicon
from engine.judges.local.paraphrases import UNDONE
from engine.judges.local.question import Claim
from engine.judges.local.statements import Kind
from engine.models.local.embeddings import quick_embed
from engine.models.local.network import Floats
from engine.traits.errors import cause_named

LEVELS = 6
MOST_WORDS = 64 // LEVELS
COVERAGE_SHARE = 0.6

# How far each kind of statement can show a claim. Below a half, it can raise a rank but make no match.
_ADMISSIBLE = {
    #                user agent report talk thought system result done looked empty failed fact
    "user":         (1.0, 0.45, 0.45, 0.45, 0.3,  0.05, 0.2, 0.8, 0.8, 0.8, 0.8, 0.9),
    "agent saying": (0.2, 1.0,  1.0,  1.0,  0.45, 0.05, 0.2, 0.6, 0.6, 0.6, 0.6, 1.0),
    "agent":        (0.2, 0.85, 0.95, 0.48, 0.6,  0.05, 0.3, 1.0, 1.0, 1.0, 1.0, 1.0),
    "tool":         (0.2, 0.45, 0.45, 0.3,  0.3,  0.05, 0.9, 1.0, 1.0, 1.0, 1.0, 1.0),
    "system":       (0.2, 0.45, 0.45, 0.3,  0.3,  1.0,  0.2, 0.2, 0.2, 0.2, 0.2, 0.8),
    "anyone":       (0.9, 0.9,  0.95, 0.7,  0.6,  0.1,  0.8, 1.0, 1.0, 1.0, 1.0, 1.0),
}  # fmt: skip
WRONG_OUTCOME = 0.4


def admissibility(claim: Claim) -> Floats:
    """By pattern and kind of statement."""
    row = "agent saying" if claim.subject == "agent" and claim.is_about_saying else claim.subject
    weights = np.array(_ADMISSIBLE[row], np.float32)
    weights = np.tile(weights, (len(PATTERNS), 1))
    if claim.is_plain_deed:
        weights[:, Kind.TALK] = weights[[PATTERNS.index(pattern) for pattern in UNDONE], Kind.FACT] = (
            WRONG_OUTCOME
        )
    if claim.is_about_trouble:
        weights[:, Kind.DONE] *= WRONG_OUTCOME
    elif (claim.subject == "agent" or claim.is_plain_deed or claim.deed) and not (
        claim.is_topic or claim.is_about_attempt
    ):
        weights[:, Kind.FAILED] *= WRONG_OUTCOME
    if (cause := cause_named(claim.text)) and cause in PATTERNS and " or " not in claim.text:
        weights[np.not_equal(PATTERNS, cause), Kind.FAILED] *= WRONG_OUTCOME
    return weights


def word_weights(lexicon: Lexicon, words: list[str]) -> Floats:
    """Shares of a claim's meaning: rarer and more particular words get more."""
    weights = np.ones(len(words), np.float32)
    if isinstance(lexicon, ModelLexicon):
        weights = np.array([lexicon.weight(word) for word in words], np.float32)
    return weights / max(float(weights.sum()), 1e-9)


def closeness(index: Index, claim: Claim) -> Floats:
    """For every statement, from 0 to 1: how many of the claim's words it has, and how near it is as a whole."""
    lexicon, words = index.lexicon, claim.words[:MOST_WORDS]
    coverage = _coverage(index, words)
    if not isinstance(lexicon, ModelLexicon):
        return coverage
    cosines = project(index, lexicon, quick_embed([" ".join(words)], lexicon.multilingual)[0])
    return COVERAGE_SHARE * coverage + (1 - COVERAGE_SHARE) * np.clip(cosines, 0, 1)


def has_form_of(index: Index, word: str) -> Flags:
    return index.reduce(np.logical_or, index.lexicon.likeness_to_tokens(word) == 1)


def _coverage(index: Index, words: list[str]) -> Floats:
    """Each word gets a few bits that fill up with a token's likeness, so one pass finds every word's best."""
    bits = np.zeros(index.lexicon.size, np.uint64)
    for place, word in enumerate(words):
        filled = np.rint(LEVELS * index.lexicon.likeness_to_tokens(word)).astype(np.uint64)
        bits |= ((1 << filled) - 1) << LEVELS * place
    found = index.reduce(np.bitwise_or, bits)
    coverage = np.zeros(len(found), np.float32)
    for place, weight in enumerate(word_weights(index.lexicon, words)):
        coverage += weight / LEVELS * np.bitwise_count(found >> LEVELS * place & (1 << LEVELS) - 1)
    return coverage


def project(index: Index, lexicon: ModelLexicon, direction: Floats) -> Floats:
    """Every statement's static vector times `direction`, without making those vectors."""
    return index.reduce(np.add, lexicon.by_token(lexicon.vectors @ direction)) / index.lengths
