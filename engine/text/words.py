"""Words of prose and of tool names, in forms that can be compared."""

import re
from functools import lru_cache
from itertools import pairwise

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"  # scripts without spaces: each character is a word
_WORD = re.compile(rf"[{_UNSPACED}]|\b[^\W\d_{_UNSPACED}]+(?:'[a-z]+)?\b")
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SUFFIX = re.compile(r"(?<=\w{3})(?:ations?|ments?|ing|ed|es|(?<!s)s|e)$")
_IRREGULAR = {"sent": "send", "paid": "pay", "made": "make", "written": "write", "wrote": "write"}
_IRREGULAR |= {
    "froze": "freeze",
    "frozen": "freeze",
    "sold": "sell",
    "bought": "buy",
    "withdrawn": "withdraw",
    "taken": "take",
}

FILLER = frozenset(
    _WORD.findall(
        """a about actually after again all also am an and another any anything are as ask at be because
        been before being both but by can can't cannot could did didn't do does doesn't don't down each else
        even for from get give go going got great had has have he hello help her here hey hi him his hoping
        how however i i'd i'll i'm i've if in instead into is isn't it it's its just kindly know let let's
        like make many may maybe me might more much must my need needs no not now of off oh ok okay on once
        one only or other our out over please possible possibly really she should so some someone something
        sorry still such sure tell than thank thanks that that's the their them then there there's these
        they thing think this those through to too try trying understand up us very want wanted was way we
        well were what what's when where whether which while who why will with won't wondering would yes you
        you're your appreciate able"""
    )
)


def words(text: str) -> list[str]:
    """In lower case, without numbers and ids."""
    return _WORD.findall(text.lower().replace("’", "'"))


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in FILLER and (len(word) > 2 or not word.isascii())]


def stems(text: str) -> set[str]:
    return set(map(stem, content_words(text)))


def word_pairs(text: str) -> set[str]:
    return set(map(" ".join, pairwise(words(text))))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """The same for cancel, canceled, cancelled and cancellation."""
    root = _SUFFIX.sub("", re.sub(r"ie[ds]$", "y", _IRREGULAR.get(word, word)))
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] else root


def name_words(name: str) -> list[str]:
    """The words of a snake_case or camelCase name."""
    return [part.lower() for part in _NAME_PART.findall(name)]


@lru_cache(maxsize=5_000)
def name_stems(name: str) -> frozenset[str]:
    return frozenset(stem(word) for word in name_words(name) if word not in FILLER)
