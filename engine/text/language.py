"""Whether a project needs the multilingual models."""

import re

WORDS_TO_TELL = 8

# Frequent in English and rare as words of other languages, which rules out "a", "in", "to", "is" and "no".
_ENGLISH = re.compile(
    "the|and|you|your|that|this|with|for|what|are|have|has|can|could|would|please|it|not|my|be|from|how|about"
    "|there|they|need|like|thanks|thank|hello|yes|why|which|when|where|does|did|don't|i'm|it's|at|or|if|but|get"
)
_WORD = re.compile(r"[^\W\d_]+(?:'\w+)?")
_NOT_LATIN = re.compile(r"[^\W\d_a-zA-Z\u00c0-\u024f\u1e00-\u1eff]")


def is_foreign(text: str) -> bool | None:
    """Whether the text is in another language than English, or None where it is too short to tell."""
    words = _WORD.findall(text.lower())
    if len(_NOT_LATIN.findall(text)) > 0.2 * sum(map(len, words)):
        return True
    if len(words) < WORDS_TO_TELL:
        return None
    return sum(bool(_ENGLISH.fullmatch(word)) for word in words) < 0.03 * len(words)
