"""What a request is about, and a few words for what a group of requests has in common."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from engine.screening import sentence_patterns
from engine.screening.detector import Group
from engine.text.display import listed, shorten
from engine.text.language import language_of
from engine.text.patterns import phrases
from engine.text.personal_data import mask
from engine.text.stems import stem, stems
from engine.text.stop_words import stop_words_in
from engine.text.words import content_words, words

PHRASE_SHARE = 0.25  # of the cases
REQUEST_CHARS = 200

ASKS = phrases(r"(?:can|could|would|will|do) (?:you|I|we)|please|I(?:'d| would) like|I (?:need|want)|how")
_NAME = re.compile(r"(?<=[\w,] )[A-Z][a-z]+\b|\[[a-z ]+\]")
_CLAUSE_END = re.compile(r"[.,;:!?()]")
_NO_SUBJECT = stems(
    """unable request assist assistance arrange handle provide access ability capability information directly
    currently unfortunately afraid support offer process proceed add use look check option available due here
    further specific tool mean feature perform outside scope beyond chat moment time system action existing
    already good ago"""
)
_DETERMINERS = frozenset(words("a an the my your our this that any some"))
_BEFORE_VERB = frozenset(words("to i you we can can't cannot please"))


def subject_words(text: str, language: str | None = None) -> list[str]:
    said = content_words(_without_names(text, language), stop_words_in(language))
    return [word for word in said if stem(word) not in _NO_SUBJECT]


def subject_phrases(text: str, language: str | None) -> Iterator[str]:
    """Subject words that stand together, as they would follow "requests": "about gift cards", "to sell a car"."""
    subject = set(subject_words(text, language))
    for clause in _CLAUSE_END.split(_without_names(text, language)):
        said = ["", *words(clause), "", ""]
        for at in range(len(said) - 4):
            before, first, second, third, fourth = said[at : at + 5]
            if first in subject and second in subject:
                lead = "to" if before in _BEFORE_VERB else "about"
                space = " " if len(first + second) > 2 else ""  # none between the characters of Chinese
                yield f"{lead} {first}{space}{second}"
                if third in subject:
                    yield f"{lead} {space.join([first, second, third])}"
            elif first in subject and second in _DETERMINERS and third in subject and before in _BEFORE_VERB:
                thing = f"{third} {fourth}" if fourth in subject else third
                yield f"to {first} {second if second in ('a', 'an') else 'the'} {thing}"


def _without_names(text: str, language: str | None) -> str:
    """In other languages than English, a capital does not mark one."""
    return _NAME.sub(",", text) if language in (None, "en") else text


def common_subject(group: Group) -> str:
    """A phrase, or else words, that several of the requests share and that other requests seldom use."""
    cases = group.values("words")
    counts = Counter(root for case in cases for root in dict.fromkeys(map(stem, case)))
    usual, total = group.profile.request_word_counts, max(group.profile.sampled, 1)
    weights = {
        root: count * math.log(1 + total / (1 + usual[root])) for root, count in counts.items() if count > 1
    }
    best = sorted(weights, key=lambda root: -weights[root])[:2]
    if phrase := _common_phrase(group.values("phrases"), weights, set(best)):
        return phrase
    spellings = Counter(word for case in cases for word in case).most_common()
    distinctive = [root for root in best if weights[root] >= weights[best[0]] * 2 / 3]
    quoted = [next(f"“{word}”" for word, _ in spellings if stem(word) == root) for root in distinctive]
    return f"about {listed(quoted) or 'one subject'}"


def _common_phrase(cases: list[list[str]], weights: dict[str, float], best: set[str]) -> str:
    counts = Counter(roots for case in cases for roots in dict.fromkeys(map(_roots, case)))
    scores = {
        roots: count * sum(weights.get(root, 0) for root in roots)
        for roots, count in counts.items()
        if count >= max(2, PHRASE_SHARE * len(cases)) and best.intersection(roots)
    }
    if not scores:
        return ""
    chosen = max(scores, key=scores.__getitem__)
    forms = Counter(phrase for case in cases for phrase in case if _roots(phrase) == chosen)
    return forms.most_common(1)[0][0]


def _roots(phrase: str) -> tuple[str, ...]:
    return tuple(stem(word) for word in words(phrase)[1:] if word not in _DETERMINERS)


def topic_facts(request: str, refusal: str = "") -> dict[str, Any]:
    """The facts by which a finding is given its topic, and the topic its name."""
    language = language_of(f"{request} {refusal}")
    # Only an English refusal can be told from its subject.
    texts = [request, refusal] if language in (None, "en") else [request]
    return {
        "request": request,
        "words": [word for text in texts for word in subject_words(text, language)],
        "phrases": [phrase for text in texts for phrase in subject_phrases(text, language)],
    }


def request_gist(text: str) -> str:
    """The sentences that ask for something, where the message is too long to take whole."""
    if len(text) > REQUEST_CHARS // 2:
        asking = [
            s
            for s in sentence_patterns.sentences(text)
            if (s.endswith("?") or ASKS.search(s)) and content_words(s)
        ]
        text = " ".join(asking) or text
    return shorten(mask(text[: sentence_patterns.READ_CHARS]), REQUEST_CHARS)
