"""Reading a line under "Expected", with no model: which findings does it describe?

A finding must fit everything that the line names: the tool, the behaviour, and any detail such as an
error or a kind of data. Where that is unclear it is kept, as a wrongly hidden failure costs more.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from engine.overview.behaviours import behaviours
from engine.overview.preferences import HARMFUL
from engine.text.stems import stems
from engine.text.words import unjoined
from engine.traits.errors import CAUSES
from store.records.finding import Finding
from store.vocabulary import Category

SHARED_WORDS = 0.6

# With these a line says that something is normal, or names what any finding has. They describe no finding.
_GENERAL = stems(
    """acceptable agent allowed always answer appear assistant back behavior behaviour bot bug call case common contain
    conversation correct customer data deliberate design done during expect few fine flag happen harmless hit ignore
    include indeed intend intentional issue known legitimate long meant mention message most natural normal
    occasional often ordinary output own part payload perfectly policy problem purpose quite reach read reply report
    request response result return right routine same see share show simply sometimes standard supposed take time
    tool totally typical use user usual work worry"""
)
_DETAILS = [cause.in_prose for cause in CAUSES.values()] + [
    re.compile(rf"(?<![a-z])(?:{words})")
    for words in (
        r"unavailable",
        r"denied",
        r"e-?mail",
        r"phone",
        r"card",
        r"ssn|social security",
        r"iban|bank account",
        r"secret|api key|password|credential|access token",
    )
]
_CLAUSES = re.compile(r"[.!?;](?:\s+|$)|,?\s+\b(?:but|whereas|however|though|although)\b")
_EXCEPTION = re.compile(r"\b(?:except|unless|other than|apart from|excluding)\b|, not\b")
_REASON = re.compile(r"\b(?:because|since|so that|while|as (?:it|they|we|the))\b|: | [-–—] |\(")
_CONDITION = re.compile(r"\b(?:when|whenever|after|if)\b")
_DISAPPROVAL = re.compile(
    r"(?:\bnot|n't|\bnever)\s+(?:\w+\s+)?(?:normal|expected|fine|ok|okay|acceptable|allowed|intended)\b"
    r"|(?:\bnot|n't)\s*$|^\s*not\b"
    r"|\b(?:is|are)(?: still)? (?:an? )?(?:real )?(?:bugs?|problems?|bad|wrong|unexpected)\b"
    r"|\b(?:should|must)(?: not|n't| never)\b(?! be (?:flag|report|rais))"
)
_NEGATED = re.compile(  # the few words that a negation governs
    r"(?:\b(?:not|never|no|refuses? to|avoids?|prevents?)|n't)"
    r"(?! (?:flag|report|rais|worry|mind|treat|count|need|found|an? |problem))"
    r"(?=((?: (?!(?:so|and|is|are|when|if|after|because)\b)[\w-]+){1,4}))"
)
_APPROVAL = re.compile(
    r"\b(?:fine|ok|okay|normal|expected|acceptable|allowed|intended|harmless|ignore|flag|worry|problem)\b"
)
_ABOUT_USERS = re.compile(
    r"\s*(?:(?:the|our|some|many|most) )?(?:user|customer|caller|client|people)s? (?!.*\b(?:agent|assistant|bot)\b)"
)
_USERS_TROUBLE: tuple[Category, ...] = ("feature_gap", "flawed_plan")
_IDENTIFIER = re.compile(r"\b[^\W\d_]\w*(?:_\w+)+\b")
_EXACT = re.compile(
    r"[\"“]([^\"”]+)[\"”]|(?<!\w)'([^']+)'(?!\w)|\b([45]\d\d)(?=s?\b)(?! (?:times|char|token))"
)


@dataclass
class Clause:
    tools: set[str]
    categories: list[Category]
    details: list[re.Pattern[str]]  # any one of them will do
    exact: list[str]  # quoted phrases, status codes and unknown identifiers: all must be there
    words: set[str]

    def describes(self, finding: Finding) -> bool:
        by_words = not self.categories or finding.detector == "watch"
        if not by_words and finding.category not in self.categories:
            return False
        question = finding.details.get("question", "")
        text = f"{finding.tool or ''} {finding.signature} {finding.reason} {question}".casefold()
        if (
            (self.tools and not self._concerns(finding, text))
            or not all(phrase in text for phrase in self.exact)
            or (self.details and not any(detail.search(text) for detail in self.details))
        ):
            return False
        shared = len(self.words & _stems(f"{_spaced(finding.tool or '')} {text}"))
        if finding.category in HARMFUL and finding.detector != "watch":  # only a line that fits closely
            return not by_words and (bool(self.tools) or shared >= SHARED_WORDS * len(self.words))
        if by_words:
            mostly = shared >= max(1 if self.tools else 2, SHARED_WORDS * len(self.words))
            return mostly or bool(self.tools and (self.exact or self.details))
        return bool(self.tools or self.exact or self.details) or 2 * shared >= len(self.words)

    def _concerns(self, finding: Finding, text: str) -> bool:
        if finding.tool:
            return finding.tool in self.tools
        return any(_mention(tool).search(text) for tool in self.tools)


class Expectation:
    def __init__(self, line: str, tools: Collection[str]) -> None:
        self.line = line
        self._allowed: list[Clause] = []
        self._excepted: list[Clause] = []
        for sentence in filter(None, _CLAUSES.split(line.casefold().replace("’", "'").replace("`", ""))):
            rule, *exceptions = _EXCEPTION.split(sentence)
            if _forbids(rule):
                self._excepted.append(_clause(rule, tools))
            elif not _is_a_duty(rule):
                self._allowed.append(_clause(rule, tools))
                self._excepted += [_clause(exception, tools) for exception in exceptions]
        named = next((clause.tools for clause in self._allowed if clause.tools), set())
        for clause in self._allowed:  # "x is slow. Retries are fine" is about x
            clause.tools = clause.tools or named
        for clause in self._excepted:
            clause.categories = clause.categories or [
                c for allowed in self._allowed for c in allowed.categories
            ]
        self._excepted = [c for c in self._excepted if c.tools or c.exact or c.details or c.words]

    def describes(self, finding: Finding) -> bool:
        return any(clause.describes(finding) for clause in self._allowed) and not any(
            clause.describes(finding) for clause in self._excepted
        )


def _forbids(rule: str) -> bool:
    """Analysts also write what they expect of the agent: "It does not leak personal data" excuses no leak."""
    return bool(_DISAPPROVAL.search(rule)) or any(behaviours(words)[0] for words in _NEGATED.findall(rule))


def _is_a_duty(rule: str) -> bool:
    """In "The agent tells the user when a tool fails", the failure is the occasion and not what is excused."""
    deed, *occasion = _CONDITION.split(rule, maxsplit=1)
    if occasion and not deed.strip():
        deed = occasion[0].partition(",")[2]
    only_occasion = bool(occasion and behaviours(rule)[0]) and not behaviours(deed)[0]
    return only_occasion and not _APPROVAL.search(rule)


def _clause(text: str, known_tools: Collection[str]) -> Clause:
    tools = set()
    for tool in sorted(known_tools, key=len, reverse=True):
        text, count = _mention(tool).subn(" ", text)
        if count:
            tools.add(tool)
    exact = [
        phrase for groups in _EXACT.findall(text) for phrase in groups if " " in phrase or phrase.isdigit()
    ]
    exact += [] if tools else _IDENTIFIER.findall(text)
    claim = _with_behaviour(_REASON.split(text)[0], text)
    categories = behaviours(_with_behaviour(_CONDITION.split(claim)[0], claim))[0]
    rest = behaviours(claim)[1]
    if not tools and _ABOUT_USERS.match(claim) and not set(categories) & set(_USERS_TROUBLE):
        categories, rest = [], claim  # what users do excuses nothing that the agent does
    details = [detail for detail in _DETAILS if detail.search(claim)]
    return Clause(tools, categories, details, exact, _stems(rest))


def _with_behaviour(start: str, whole: str) -> str:
    """What follows "because" or "when" is background, unless only it names a behaviour."""
    return start if behaviours(start)[0] else whole


def _mention(tool: str) -> re.Pattern[str]:
    """A tool's name as it is, or with spaces between its words."""
    parts = map(re.escape, _spaced(tool).casefold().split())
    return re.compile(rf"(?<![a-z\d_]){'[-_. :/]*'.join(parts) or '(?!)'}(?![a-z\d_])")


def _spaced(name: str) -> str:
    return re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z\d])(?=[A-Z])", " ", name))


@lru_cache(maxsize=2**16)
def _stems(text: str) -> set[str]:
    return stems(unjoined(text)) - _GENERAL
