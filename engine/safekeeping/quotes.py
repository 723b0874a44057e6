"""Finding a conversation's words in other text, and taking them out.

A fragment is a word, or three words in a row, in lower case. Punctuation between words does not count, so a
quote is found however it was wrapped, escaped or cut.
"""

import functools
import re
from collections.abc import Collection, Iterator, Set
from pathlib import Path
from typing import Any

import orjson

from engine.text.words import token_spans, tokens, unjoined

MARK = "(deleted)"
PHRASE_WORDS = 3
MIN_WORD_CHARS = 3
MAX_PATTERN_FRAGMENTS = 300

_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:.+Z-]+)?")


def fragments(text: str) -> Iterator[str]:
    words = tokens(unjoined(text))
    yield from filter(_stands_alone, words)
    yield from map(" ".join, zip(*(words[start:] for start in range(PHRASE_WORDS)), strict=False))


@functools.cache
def own_fragments() -> frozenset[str]:
    """What Tracesift writes by itself, such as a status or a category, quotes nobody."""
    root = Path(__file__).parents[2]
    sources = [*root.glob("engine/**/*.py"), *root.glob("store/**/*.py")]
    return frozenset(found for path in sources for found in fragments(path.read_text(encoding="utf-8")))


def search_pattern(wanted: Collection[str]) -> str:
    """An RE2 pattern that matches at least the texts with one of these fragments. With very many, all texts."""
    if len(wanted) > MAX_PATTERN_FRAGMENTS:
        return ""
    # The longest word of each: RE2 is fast on plain words. İ is the one letter whose lower case it lacks.
    longest = {max(fragment.split(" "), key=len).replace("i\u0307", "\u0130") for fragment in wanted}
    return f"(?i){'|'.join(sorted(longest))}"


def redact(text: str, secrets: Set[str]) -> str:
    """The text without those fragments. JSON stays JSON, with its numbers and times."""
    if secrets.isdisjoint(fragments(text)):
        return text
    try:
        value = orjson.loads(text) if text.startswith(("{", "[", '"')) else None
    except orjson.JSONDecodeError:
        value = None
    return _redact_prose(text, secrets) if value is None else orjson.dumps(_walk(value, secrets)).decode()


def _walk(value: Any, secrets: Set[str]) -> Any:
    if isinstance(value, dict):
        return {_walk(name, secrets): _walk(item, secrets) for name, item in value.items()}
    if isinstance(value, list):
        return [_walk(item, secrets) for item in value]
    return redact(value, secrets) if isinstance(value, str) else value


def _redact_prose(text: str, secrets: Set[str]) -> str:
    if _TIMESTAMP.fullmatch(text):
        return text
    spans = list(token_spans(unjoined(text)))
    words = [text[start:end].lower() for start, end in spans]
    hidden = {place for place, word in enumerate(words) if word in secrets}
    for place in range(len(words) - PHRASE_WORDS + 1):
        if " ".join(words[place : place + PHRASE_WORDS]) in secrets:
            hidden.update(range(place, place + PHRASE_WORDS))
    pieces, end = [], 0
    for place in sorted(hidden):
        between = text[end : spans[place][0]]
        if place - 1 not in hidden or "\n" in between:
            pieces += [between, MARK]
        end = spans[place][1]
    return "".join(pieces) + text[end:]


def _stands_alone(word: str) -> bool:
    """Short numbers are everywhere as counts, and give nobody away."""
    return len(word) >= MIN_WORD_CHARS + word.isdigit()
