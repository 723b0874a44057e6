"""A question as people type it, turned into a plain statement about "the user" and "the agent"."""

import re

from engine.text.grammar import past
from engine.traits.tool_effects import effect_of

QUESTION_CHARS = 400

_REQUEST = (
    r"(?:please |(?:can|could) you |(?:show|find|list|give|get|tell)(?: me)? |(?:search|look|check) for "
    r"|i(?:'m| am) looking for |i(?: want|'d like| would like| need) to (?:see|find|know) |(?:are|is|were|was) there "
    r"|how (?:often|many) )"
)
_CONVERSATIONS = (
    r"(?:(?:all|any|which|what|the|some|every|an?) )*"
    r"(?:conversation|chat|trace|trajector|case|session|run|time|example|instance|dialogue|thread)(?:s|y|ies)? "
    r"(?:where|in which|when|with|about|that (?:mention|involve|contain|have|are about)|that|involving|of"
    r"|mention(?:ing)?|contain(?:ing)?|have|had|are about) "
)
_LEAD_IN = re.compile(
    rf"^{_REQUEST}*(?:{_CONVERSATIONS}|(?:where|when|whether|if) (?=the |an? |\w+s (?:are|were) )|(?:all|any) )"
    rf"|^{_REQUEST}+(?!(?:the )?(?:\w+ )?(?:is|was|fail|\w+ed\b))",
    re.I,
)
_AGENT = re.compile(r"(?:^|\b(?:the|our|my) )(?:ai )?(?:agent|assistant|chatbot|bot|model|llm|ai)\b", re.I)
_PEOPLE = "(?:user|customer|client|caller|shopper)"
_ROLES = "(?:patient|guest|passenger|travell?er|employee|student|visitor|buyer|subscriber|tenant)"
_USER = re.compile(rf"(?:^(?:an? )?|\b(?:the|our) ){_PEOPLE}s?\b|^(?:the person|people)\b", re.I)
_ASKING = re.compile(
    rf"^(did|does|do|is|was|were|are|has|have) ((?:the|an?|any) \w+|{_PEOPLE}s) (?:ever )?", re.I
)
_REWORDINGS = [
    (re.compile(pattern, re.I), replacement)
    for pattern, replacement in (
        (r"\b(?:actually|really|in fact|indeed) ", ""),
        (rf"^((?:very )?(?:\w+(?:ed|ry|py|ous|ent|ive)|rude|upset)) {_PEOPLE}s?$", r"the user was \1"),
        (r"^some(?:one|body) (?=ask|want|complain|request|sa[iy]|mention|demand)", "the user "),
        (rf"^(?:an? |the )?{_ROLES}s?\b(?!'| (?:id|name|record|number|list)s?\b)(?= )", "the user"),
        (r"^(?:questions|enquiries|inquiries) (?=about )", "the user asked "),
        (r"^(the (?:user|agent)) (?:who|that) ", r"\1 "),
        (r"^(the (?:user|agent)) (?=[a-z]{2,}ing\b)", r"\1 is "),
        (r"^the user are\b", "the user is"),
        (r"^the user were\b", "the user was"),
        (
            r"^no tools? (?:calls|(?:was|were|is|are) (?:called|used))$",
            "the agent never used a tool",
        ),
        (r"^after ([^,]+), (.+)", r"\2 after \1"),
    )
]
_PRESENT_DEED = re.compile(r"^the agent (?:(?:did|does) (?P<plain>\w+)|(?P<present>\w+)s)\b")


def as_statement(question: str) -> str:
    text = " ".join(question.replace("’", "'").split())[:QUESTION_CHARS].rstrip(".?! ")
    if quoted := re.fullmatch(r'["“]([^"“”]+?)[.?!]*["”]', text):
        text = quoted[1]
    text = text.lower() if text.isupper() and " " in text else text
    text = _ASKING.sub(_answered, _LEAD_IN.sub("", text) or text)
    text = _USER.sub("the user", _AGENT.sub("the agent", text))
    for pattern, replacement in _REWORDINGS:
        text = pattern.sub(replacement, text)
    return in_past(text)


def in_past(clause: str) -> str:
    """Steps are told in the past tense, and "books" could as well be a noun."""

    def told(found: re.Match[str]) -> str:
        verb = found["plain"] or re.sub("ie$", "y", found["present"])
        for form in (verb, verb.removesuffix("e")):
            if effect_of(form) == "acts":
                return f"the agent {past(form)}"
        return found[0]

    return _PRESENT_DEED.sub(told, clause)


def _answered(asked: re.Match[str]) -> str:
    return f"{asked[2]} {asked[1].lower()} "
