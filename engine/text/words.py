"""The one tokeniser: text as tokens, words and keywords, and a tool's or field's name as its words."""

from collections.abc import Container, Iterator
from itertools import pairwise

import regex

from engine.text.stop_words import STOP_WORDS

_UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, Japanese and Chinese
# Unlike the standard library's, this \w takes in vowel signs, as in Hindi.
_TOKEN = regex.compile(rf"[^\W{_UNSPACED}]+(?:'[a-z]+)?|[{_UNSPACED}]")
_IN_ID = regex.compile(r"[\d_]")
_JOINTS = ("_", "'", "’", r"\n", r"\r", r"\t")
_UNSPACED_PAIR = regex.compile(rf"[{_UNSPACED}]{{2}}")
_NAME_PART = regex.compile(r"\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+|\p{Lu}+(?!\p{Ll})")


def tokens(text: str) -> list[str]:
    """Words, numbers and ids, in lower case. In a script without spaces, each character is one."""
    found: list[str] = _TOKEN.findall(text.lower().replace("’", "'"))
    return found


def token_spans(text: str) -> Iterator[tuple[int, int]]:
    return (match.span() for match in _TOKEN.finditer(text))


def unjoined(text: str) -> str:
    """With spaces for underscores, apostrophes and escaped line breaks, so that what they join counts apart.

    Every other character keeps its position.
    """
    for joint in _JOINTS:
        text = text.replace(joint, " " * len(joint))
    return text


def words(text: str) -> list[str]:
    """The tokens that are no numbers or ids."""
    return [token for token in tokens(text) if token.isalpha() or not _IN_ID.search(token)]


def word_pairs(text: str) -> set[str]:
    return set(map(" ".join, pairwise(words(text))))


def content_words(text: str, stop_words: Container[str] = STOP_WORDS) -> list[str]:
    return [word for word in words(text) if word not in stop_words and (len(word) > 2 or not word.isascii())]


def keywords(text: str, stop_words: Container[str] = STOP_WORDS) -> list[str]:
    """Content words to show or to look for. In a script without spaces, pairs of characters stand for them."""
    spaced = [word.removesuffix("'s") for word in content_words(text, stop_words) if len(word) > 1]
    return spaced if text.isascii() else spaced + _UNSPACED_PAIR.findall(text, overlapped=True)


def name_words(name: str) -> list[str]:
    """The words of a snake_case or camelCase name."""
    return [part.lower() for part in _NAME_PART.findall(name)]
