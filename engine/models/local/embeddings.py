"""Texts as unit vectors. The two kinds lie in different spaces, so never compare one with the other."""

import itertools
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from tokenizers import Tokenizer

from engine.models.local.catalog import embedding_model
from engine.models.local.download import obtain
from engine.models.local.network import (
    MAX_CHARS,
    QUICK_DIMENSIONS,
    TOKEN_VECTORS_FILE,
    TOKENIZER_FILE,
    Floats,
    load_network,
)

DIMENSIONS = 384
QUICK_BATCH = 4_000


def embed(texts: Sequence[str], multilingual: bool = False) -> Floats:
    """By the sentence-transformers model, which reads a text's first 256 tokens. For short lists."""
    if not texts:
        return np.zeros((0, DIMENSIONS), np.float32)
    network = load_network(obtain(embedding_model(multilingual)))
    return unit(network.run([text[:MAX_CHARS] for text in texts]))


def quick_embed(texts: Sequence[str], multilingual: bool = False) -> Floats:
    """The weighted mean of static token vectors: blind to word order, but quick enough for everything.

    A text with no tokens gets a vector of zeros.
    """
    tokenizer, table = static_model(multilingual)
    vectors = np.zeros((len(texts), QUICK_DIMENSIONS), np.float32)
    for start in range(0, len(texts), QUICK_BATCH):
        batch = [text[:MAX_CHARS] for text in texts[start : start + QUICK_BATCH]]
        rows = [encoding.ids for encoding in tokenizer.encode_batch_fast(batch, add_special_tokens=False)]
        tokens = np.fromiter(itertools.chain.from_iterable(rows), np.int32)
        starts = np.cumsum([0, *map(len, rows)])
        counts = csr_array((np.ones(len(tokens), np.float32), tokens, starts), (len(rows), len(table)))
        vectors[start : start + len(rows)] = unit(counts @ table)
    return vectors


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def static_model(multilingual: bool) -> tuple[Tokenizer, Floats]:
    """The tokenizer, and a vector for each of its tokens."""
    return _load_static_model(obtain(embedding_model(multilingual)))


@cache
def _load_static_model(folder: Path) -> tuple[Tokenizer, Floats]:
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer, np.load(folder / TOKEN_VECTORS_FILE, mmap_mode="r")
