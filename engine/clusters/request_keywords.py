"""The words of a request that say what it is about."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

from engine.text.stop_words import QUESTION_FRAME, STOP_WORDS
from engine.text.words import keywords, name_words, tokens
from store.records.cluster import Request

Pair = tuple[str, str]
Item = TypeVar("Item")

FADING = 0.6

DETERMINERS = {"a", "an", "the", "my", "our", "your", "this", "that", "some"}

_NO_TOPIC = STOP_WORDS | QUESTION_FRAME
_ADDRESS_OR_ID = re.compile(r"\S*[@/]\S*|[\w-]*\d[\w-]*")
_PUNCTUATION = re.compile(r"""[.,;:!?()\[\]{}"“”*<>=|]""")
_MID_SENTENCE = re.compile(r"(?:(?<=[\w,] )|(?<=\b[A-Z]\w\. ))[^\W\d_]+")  # also after "Dr. "


def _keywords(message: str) -> list[str]:
    return keywords(_ADDRESS_OR_ID.sub(" ", message), _NO_TOPIC)


def _pairs(message: str) -> list[Pair]:
    """Keywords that stand side by side, or with only a determiner between: "reset my password"."""
    kept = set(_keywords(message))
    clauses = _PUNCTUATION.split(_ADDRESS_OR_ID.sub(",", message))
    runs = ([token for token in tokens(clause) if token not in DETERMINERS] for clause in clauses)
    return [pair for run in runs for pair in pairwise(run) if kept.issuperset(pair)]


def _tool_words(tool: str) -> list[str]:
    return [word for word in name_words(tool) if word not in _NO_TOPIC]


def said(request: Request) -> dict[str, float]:
    return _weighted([found for found in map(_keywords, request.messages) if found])


def neighbours(request: Request) -> dict[Pair, float]:
    return _weighted([_pairs(message) for message in request.messages if _keywords(message)])


def proper_names(request: Request) -> set[str]:
    """The words that have a capital in the middle of a sentence."""
    found = (word for message in request.messages for word in _MID_SENTENCE.findall(message))
    return {word.lower() for word in found if word[0].isupper()}


def called(request: Request) -> dict[str, float]:
    return _weighted([_tool_words(tool) for tool in dict.fromkeys(request.tools)])


def _weighted(parts: Sequence[Sequence[Item]]) -> dict[Item, float]:
    """Earlier words weigh more: a conversation is filed under what it began with."""
    weights: dict[Item, float] = {}
    for position, part in enumerate(parts):
        for word in part:
            weights.setdefault(word, FADING**position)
    return weights
