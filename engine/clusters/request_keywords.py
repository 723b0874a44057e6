"""The words of a request that say what it is about."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from store.records.cluster import Request

Pair = tuple[str, str]
Item = TypeVar("Item")

FADING = 0.6
SMALL_TALK = """
hi hello hey thanks thank please need needs want wanted like help ok okay yes yeah sure just good great morning user
afternoon evening know let tell make don didn doesn isn hasn haven won wasn ll ve im really actually think
able possible way got going looking look trying try cheers perfect sorry fine wondering does did right oh bye
goodbye today thing things new lot use using soon
"""
STOP_WORDS = (ENGLISH_STOP_WORDS - {"bill", "call", "fire", "interest", "move", "system"}) | set(
    SMALL_TALK.split()
)

DETERMINERS = {"a", "an", "the", "my", "our", "your", "this", "that", "some"}

# Vowel signs, as in Hindi and Thai, are part of a word, though \w leaves them out.
_MARKS = "".join(mark for mark in map(chr, range(0x300, 0x2000)) if unicodedata.category(mark)[0] == "M")
# Addresses, ids and punctuation are matched too, and give an empty token.
_TOKEN = re.compile(rf"\S*[@/]\S*|[\w-]*\d[\w-]*|([^\W\d_](?:[^\W\d_]|[{_MARKS}])*)|[^\w\s-]")
_MID_SENTENCE = re.compile(r"(?:(?<=[\w,] )|(?<=\b[A-Z]\w\. ))[^\W\d_]+")  # also after "Dr. "
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")  # Thai, Japanese and Chinese


def words(text: str) -> list[str]:
    found = []
    for word in _TOKEN.findall(text.lower()):
        if _UNSPACED.match(word):
            found += [word[start : start + 2] for start in range(len(word) - 1)]
        elif _is_telling(word):
            found.append(word)
    return found


def _is_telling(word: str) -> bool:
    return len(word) > (2 if word.isascii() else 1) and word not in STOP_WORDS


def _pairs(text: str) -> list[Pair]:
    """Words that stand side by side, or with only a determiner between: "reset my password"."""
    tokens = [token for token in _TOKEN.findall(text.lower()) if token not in DETERMINERS]
    return [pair for pair in pairwise(tokens) if all(map(_is_telling, pair))]


def tool_words(tool: str) -> list[str]:
    return [part.lower() for part in _NAME_PART.findall(tool) if part.lower() not in STOP_WORDS]


def said(request: Request) -> dict[str, float]:
    return _weighted([found for found in map(words, request.messages) if found])


def neighbours(request: Request) -> dict[Pair, float]:
    return _weighted([_pairs(message) for message in request.messages if words(message)])


def proper_names(request: Request) -> set[str]:
    """The words that have a capital in the middle of a sentence."""
    found = (word for message in request.messages for word in _MID_SENTENCE.findall(message))
    return {word.lower() for word in found if word[0].isupper()}


def called(request: Request) -> dict[str, float]:
    return _weighted([tool_words(tool) for tool in dict.fromkeys(request.tools)])


def _weighted(parts: Sequence[Sequence[Item]]) -> dict[Item, float]:
    """Earlier words weigh more: a conversation is filed under what it began with."""
    weights: dict[Item, float] = {}
    for position, part in enumerate(parts):
        for word in part:
            weights.setdefault(word, FADING**position)
    return weights
