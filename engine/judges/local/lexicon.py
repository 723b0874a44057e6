"""Words as token numbers, and how alike they are. Without a model, only forms of one word are alike."""

import re
import string
import threading
import zlib
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.models.local.catalog import judge_models, method_of
from engine.models.local.embeddings import quick_embed, static_model
from engine.models.local.network import Floats
from engine.runtime.versions import NO_MODEL
from engine.text.stems import stem
from engine.text.stop_words import FUNCTION_WORDS
from engine.text.words import keywords, unjoined, words

REMEMBERED_WORDS = 400_000
UNRELATED, SYNONYMOUS = 0.12, 0.75  # cosines between two words' static vectors
FORM_AT_LEAST = 0.25  # forms of one word are at least this close, which narrows the search for them


# Function words that a question may turn on: who speaks, and negation, order and direction.
_MEANINGFUL = words(
    """i me my you your no not nor cannot again before after once only all more too very up down out off why
    aren couldn didn doesn don hadn hasn haven isn mustn shouldn wasn weren won wouldn"""
)
UNINDEXED = frozenset(words(unjoined(" ".join(FUNCTION_WORDS)))).difference(_MEANINGFUL)

_ASCII_BREAKS = (string.punctuation + string.digits).encode()
_TO_SPACES = bytes.maketrans(_ASCII_BREAKS, b" " * len(_ASCII_BREAKS))
_ESCAPES = re.compile(r"\\[nrt]")
_LONGEST_RUN = 200

Tokens = NDArray[np.unsignedinteger]


def indexed_words(text: str) -> list[str]:
    return [word for run in _runs(text) for word in _words_in(run)]


def _runs(text: str) -> list[bytes]:
    """Stretches between ASCII breaks. They repeat so much that bulky text is tokenised a run at a time, once."""
    return _ESCAPES.sub(" ", text).lower().encode(errors="ignore").translate(_TO_SPACES).split()


def _words_in(run: bytes) -> list[str]:
    text = unjoined(run[:_LONGEST_RUN].decode(errors="ignore"))
    return (
        [word for word in words(text) if word not in UNINDEXED]
        if text.isascii()
        else keywords(text, UNINDEXED)
    )


class Lexicon:
    """Words alone: a token is the hash of a stem."""

    models = NO_MODEL
    has_models = False
    multilingual = False
    size = 1 << 20

    def __init__(self) -> None:
        self.dtype = np.dtype(np.uint16 if self.size <= 1 << 16 else np.uint32)
        self._packed: dict[bool, dict[bytes, bytes]] = {True: {}, False: {}}
        self._packing = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads its own."""
        return (model_lexicon, (self.multilingual,)) if self.has_models else (Lexicon, ())

    def pack(self, texts: Sequence[str], terse: bool) -> list[bytes]:
        """Each text's tokens, never none. `terse` spends one token on a word, for bulky text."""
        rows = [dict.fromkeys(_runs(text)) for text in texts]
        with self._packing:
            packed = self._packed[terse]
            if len(packed) > REMEMBERED_WORDS:
                packed.clear()
            new = {run: _words_in(run) for run in set().union(*rows).difference(packed)}
            distinct = list(set().union(*new.values()))
            tokens = dict(zip(distinct, self._tokens(distinct, terse), strict=True))
            for run, found in new.items():
                packed[run] = np.array(
                    [token for word in found for token in tokens[word]], self.dtype
                ).tobytes()
            return [b"".join(map(packed.__getitem__, row)) or bytes(self.dtype.itemsize) for row in rows]

    def likeness_to_tokens(self, word: str) -> Floats:
        """From 0 to 1 for every token."""
        likeness = np.zeros(self.size, np.float32)
        likeness[self._hashed(stem(word))] = 1
        return likeness

    def likeness(self, words: Sequence[str], others: Sequence[str]) -> Floats:
        """From 0 to 1, a row for each of `words`."""
        stems = np.array([stem(word) for word in [*words, *others]], str)
        same: Floats = (stems[: len(words), None] == stems[len(words) :]).astype(np.float32)
        return same

    def _tokens(self, words: Sequence[str], terse: bool) -> Iterable[Sequence[int]]:
        return ([self._hashed(stem(word))] for word in words)

    def _hashed(self, word: str, first: int = 1) -> int:
        return first + zlib.crc32(word.encode()) % (self.size - first)


class ModelLexicon(Lexicon):
    """The embedding model's tokens, then hashes for the words that it knows only in pieces."""

    has_models = True

    def __init__(self, multilingual: bool) -> None:
        self.multilingual = multilingual
        self.models = method_of(*judge_models(multilingual))
        self._tokenizer, self.vectors = static_model(multilingual)
        self.size = 1 << len(self.vectors).bit_length() + 1
        self.lengths: Floats = np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors))
        super().__init__()

    def by_token(self, values: Floats) -> Floats:
        """Values for the model's tokens, extended with zeros for the hashes."""
        return np.pad(values, (0, self.size - len(values)))

    def weight(self, word: str) -> float:
        """Common and vague words have short vectors."""
        return float(
            self.lengths[self._tokenizer.encode(word, add_special_tokens=False).ids].max(initial=0.1)
        )

    def likeness_to_tokens(self, word: str) -> Floats:
        cosines = self.vectors @ quick_embed([word], self.multilingual)[0] / self.lengths
        likeness = self.by_token(_as_likeness(cosines))
        for token in np.flatnonzero(cosines > FORM_AT_LEAST).tolist():
            spelling = str(self._tokenizer.id_to_token(token)).lstrip("▁")
            if spelling[:2] == word[:2] and stem(spelling) == stem(word):
                likeness[token] = 1
        likeness[self._hashed(word, len(cosines))] = 1
        likeness[0] = 0
        return likeness

    def likeness(self, words: Sequence[str], others: Sequence[str]) -> Floats:
        cosines = quick_embed(words, self.multilingual) @ quick_embed(others, self.multilingual).T
        return np.maximum(_as_likeness(cosines), super().likeness(words, others))

    def _tokens(self, words: Sequence[str], terse: bool) -> Iterable[Sequence[int]]:
        encodings = self._tokenizer.encode_batch_fast(list(words), add_special_tokens=False)
        for word, encoding in zip(words, encodings, strict=True):
            pieces = encoding.ids
            if len(pieces) == 1:
                yield pieces
            else:
                # Scripts without spaces have no words to hash, so their pieces stay.
                yield [*([] if terse and word.isascii() else pieces), self._hashed(word, len(self.vectors))]


@cache
def model_lexicon(multilingual: bool) -> ModelLexicon:
    return ModelLexicon(multilingual)


def _as_likeness(cosines: Floats) -> Floats:
    return np.clip((cosines - UNRELATED) / (SYNONYMOUS - UNRELATED), 0, 1)
