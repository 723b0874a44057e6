"""The little English grammar that statements and questions need."""

import re

from engine.text.words import words

_IRREGULAR = dict(
    re.findall(
        r"(\w+):(\w+)",
        """get:got find:found read:read send:sent make:made set:set put:put run:ran write:wrote pay:paid
        buy:bought sell:sold give:gave take:took hold:held build:built think:thought reset:reset
        withdraw:withdrew leave:left freeze:froze unfreeze:unfroze tell:told say:said go:went keep:kept
        lose:lost forget:forgot steal:stole throw:threw come:came know:knew swear:swore break:broke
        choose:chose bring:brought catch:caught speak:spoke understand:understood become:became see:saw
        fall:fell hit:hit hide:hid""",
    )
)
_PARTICIPLES = {
    "written": "write",
    "frozen": "freeze",
    "withdrawn": "withdraw",
    "taken": "take",
    "given": "give",
}
PLAIN_FORMS = {form: verb for verb, form in _IRREGULAR.items()} | _PARTICIPLES
_DOUBLING = frozenset(words("cancel submit transfer drop commit grep"))
_FINITE = frozenset(
    words(
        """is are was were am has have had did does do can cannot could would will should must wants asks says
        needs gets tells tries fails keeps makes gives seems complains mentions calls uses"""
    )
) | frozenset(_IRREGULAR.values())


def past(verb: str) -> str:
    if verb in _DOUBLING:
        return f"{verb}{verb[-1]}ed"
    return _IRREGULAR.get(verb) or re.sub(r"(?<=[^aeiou])y$", "i", verb).removesuffix("e") + "ed"


def is_tensed(word: str) -> bool:
    return word in _FINITE or word.endswith(("n't", "ed"))


def is_clause(text: str) -> bool:
    """Whether it has a verb with a tense, as "the parcel was lost" has and "lost parcels" has not."""
    return any(map(is_tensed, words(text)[1:]))
