"""The one language detector."""

from functools import cache
from typing import Any

from stopwords import get_stopwords

from engine.text.stop_words import FUNCTION_WORDS, STOP_WORDS, stop_words_in
from engine.text.words import words

READ_CHARS = 1_000
FEWEST_WORDS = 3
FEW_WORDS = 4
FOREIGN_ODDS = 20  # against English: names and code make a short English text look a little foreign
PLAINLY_ENGLISH = 0.15  # of a text's words are English function words
NO_LANGUAGE = "zxx"


def language_of(text: str) -> str | None:
    """Its ISO code, or None where the text is too short or too mixed to tell."""
    if is_plainly_english(text):
        return "en"
    said = words(text[:READ_CHARS])
    if len(said) < FEWEST_WORDS and all(map(str.isascii, said)):
        return None
    chances = dict(_identifier().rank(" ".join(said)))
    best: str = next(iter(chances))
    if best == "en":
        return best
    if (
        len(said) <= FEW_WORDS
        and all(map(str.isascii, said))
        and (stop_words_in(best) - STOP_WORDS).isdisjoint(said)
    ):
        return None  # a few nouns or names look like any language
    return best if best != NO_LANGUAGE and chances[best] >= FOREIGN_ODDS * chances["en"] else None


def is_foreign(text: str) -> bool | None:
    """Whether the text is in another language than English, or None where that cannot be told."""
    language = language_of(text)
    return None if language is None else language != "en"


def is_plainly_english(text: str) -> bool:
    """True of most English prose, which spares it the half second that the detector takes to load."""
    said, english = words(text[:READ_CHARS]), _only_english()
    return sum(word in english for word in said) > PLAINLY_ENGLISH * len(said)


@cache
def _only_english() -> frozenset[str]:
    related = (get_stopwords(language) for language in ("de", "nl", "da", "no", "sv"))
    return frozenset(word for word in FUNCTION_WORDS if len(word) > 2).difference(*related)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
