"""The one stemmer: Snowball's for English, after irregular verbs are put in their plain form."""

from functools import lru_cache
from os.path import commonprefix

from Stemmer import Stemmer

from engine.text.grammar import PLAIN_FORMS
from engine.text.stop_words import STOP_WORDS
from engine.text.words import content_words, name_words

_snowball = Stemmer("english", maxCacheSize=0).stemWord  # its own cache is not safe between threads


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """The same for cancel, canceled, cancelled and cancellation."""
    return str(_snowball(PLAIN_FORMS.get(word, word)))


def stems(text: str) -> set[str]:
    """Of its content words."""
    return set(map(stem, content_words(text)))


@lru_cache(maxsize=5_000)
def name_stems(name: str) -> frozenset[str]:
    return frozenset(stem(word) for word in name_words(name) if word not in STOP_WORDS)


def stem_prefix(word: str) -> str:
    """How the word's regular forms begin, for finding them in text: "polic" for policy and policies."""
    root = _snowball(word)
    return commonprefix([word, root.removesuffix("i") if len(root) > 3 else root])  # noqa: RUF071
