"""The words of a request that say what it is about."""

import re

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from store.records.cluster import Request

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

_TOKEN = re.compile(r"\S*[@/]\S*|[\w-]*\d[\w-]*|([^\W\d_]+)")  # addresses and ids are matched to be skipped
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")  # Thai, Japanese and Chinese


def words(text: str) -> list[str]:
    found = []
    for word in _TOKEN.findall(text.lower()):
        if _UNSPACED.match(word):
            found += [word[start : start + 2] for start in range(len(word) - 1)]
        elif len(word) > (2 if word.isascii() else 1) and word not in STOP_WORDS:
            found.append(word)
    return found


def tool_words(tool: str) -> list[str]:
    return [part.lower() for part in _NAME_PART.findall(tool) if part.lower() not in STOP_WORDS]


def said(request: Request) -> dict[str, float]:
    return _weighted([found for found in map(words, request.messages) if found])


def called(request: Request) -> dict[str, float]:
    return _weighted([tool_words(tool) for tool in dict.fromkeys(request.tools)])


def _weighted(parts: list[list[str]]) -> dict[str, float]:
    """Earlier words weigh more: a conversation is filed under what it began with."""
    weights: dict[str, float] = {}
    for position, part in enumerate(parts):
        for word in part:
            weights.setdefault(word, FADING**position)
    return weights
