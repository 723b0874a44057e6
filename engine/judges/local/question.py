"""What a question asks, as far as general English can tell: about whom, saying or doing, and in what parts."""

import re
from dataclasses import dataclass
from typing import Literal

from engine.judges.local.grammar import is_clause, is_deed, is_tensed
from engine.judges.local.lexicon import FUNCTION_WORDS, split_words
from engine.language.detection import is_foreign
from engine.screening.words import words

Subject = Literal["user", "agent", "tool", "system", "anyone"]

QUESTION_CHARS = 400
MOST_PARTS = 3

_LEAD_IN = re.compile(
    r"^(?:(?:please|show|find|list|search for|me|all|any|which|the) )*"
    r"(?:conversation|chat|trace|trajector|case|session|run|time|example|instance|dialogue)(?:s|y|ies) "
    r"(?:where|in which|when|with|about|that|involving) |^(?:where|when|whether) (?=the |an? )",
    re.I,
)
_ASKING = re.compile(r"^(did|does|is|was|were|are|has|have) ((?:the|an?|any) \w+) (?:ever )?", re.I)
_AGENT = re.compile(r"(?:^|\b(?:the|our|my) )(?:ai )?(?:agent|assistant|chatbot|bot|model|llm|ai)\b", re.I)
_USER = re.compile(
    r"(?:^(?:an? )?|\b(?:the|our) )(?:user|customer|client|caller|shopper)s?\b|^(?:the person|people)\b",
    re.I,
)
_USERS_VOICE = re.compile(r"(?:where|when|what|why|how|can|could)\b.*\b(?:i|my|me)\b|(?:i|my)\b", re.I)
_EMPHASIS = re.compile(r"\b(?:actually|really|in fact|indeed) ", re.I)
_SUBJECTS: dict[Subject, re.Pattern[str]] = {
    "user": re.compile(r"the user(?!'s)\b"),
    "agent": re.compile(r"the agent\b"),
    "system": re.compile(r"(?:the )?system (?:prompt|message)"),
    "tool": re.compile(r"(?:(?:an?|the|one|of|some|any|same) )*(?:tool|api|function)s?\b"),
}
_RECEIVING = re.compile(r"the user (?:(?:got|received) (?:an?|the|their|his|her)\b|(?:was|got) (\w+))")
_SAYING = re.compile(
    r"the \w+ (?:\w+ly |did |does |kept |keeps )?(?:sa(?:id|y)|t(?:old|ell)|ask|claim|mention|explain|apologi|promis"
    r"|offer|suggest|recommend|refus|declin|repl|answer|respond|admit|warn|thank|greet|stat|inform|advis|sw[eo]"
    r"|insult|jok|(?:was|is) (?!able|unable|\w+(?:ed|ing)\b))"
)
_TROUBLE = re.compile(
    r"\b(?:fail|err(?:or|ed)|reject|declin|den(?:y|ied)|refus|unable|unsuccess|cannot|could ?n[o']t|can't|invalid"
    r"|exception|crash|time[ds]? ?out|problem|wrong|broke|insufficient|unavailable|empty|nothing|missing|bad\b"
    r"|false|block|limit|exceed|no\b|not\b|never)|n't\b"
)
_ATTEMPT = re.compile(r"\b(?:tr(?:y|ie)|attempt|call(?:ed|s)|us(?:ed|es)\b|invok)")
_JOINT = re.compile(
    r",? (but|and|yet|although|though|even though|then|while|without) (?:(?:then|also|still|later) )?|; "
)
_ABSENCE = re.compile(r"\b(?:never|did not|didn't|does not|doesn't|forgot to) ")
_FRAMING = FUNCTION_WORDS | frozenset(
    words(
        """user agent said say says saying told tell tells ask asks asked asking want wants wanted got get gets
        something anything someone one very"""
    )
)
_OUTCOME_WORDS = frozenset(
    words("failed fails worked works succeeded not wasn didn isn never again done true")
)


@dataclass(frozen=True)
class Claim:
    """Something that one statement could show."""

    text: str  # with the speakers under the names that statements use
    subject: Subject
    is_absent: bool = False  # the question wants the trajectories where nothing shows it

    @property
    def is_topic(self) -> bool:
        is_statement = is_clause(self.text) and not _USERS_VOICE.match(self.text)
        return self.subject in ("anyone", "tool") and not is_statement and not is_foreign(self.text)

    @property
    def hypothesis(self) -> str:
        return f"This is about {self.text}." if self.is_topic else f"{self.text[:1].upper()}{self.text[1:]}."

    @property
    def words(self) -> list[str]:
        """Those that carry its meaning."""
        said = [word.decode() for word in dict.fromkeys(split_words(self.text))]
        return [word for word in said if word not in _FRAMING] or said or [self.text]

    @property
    def alternatives(self) -> list["Claim"]:
        """The sides of an "or" between clauses, which an entailment model reads better one at a time."""
        left, _, right = self.text.partition(" or ")
        if right.startswith("that ") and self.is_about_saying:
            right = " ".join([*left.split()[:3], right])
        elif len(right.split()) < 3 or not is_tensed(right.split()[0]) or not is_clause(left):
            return [self]
        elif self.subject in ("user", "agent") and not re.search(r" (?:was|were|is|are) \w+$", left):
            right = f"the {self.subject} {right}"
        else:
            return [self]
        return [Claim(left, self.subject), Claim(right, self.subject)]

    @property
    def is_about_saying(self) -> bool:
        return bool(_SAYING.match(self.text.lower()))

    @property
    def is_plain_deed(self) -> bool:
        """Whether it says that something which takes a tool was done, and nothing more."""
        verbs = [word for word in words(self.text)[1:] if is_tensed(word) and word not in FUNCTION_WORDS]
        is_done = bool(verbs) and (is_deed(verbs[0]) or (self.subject == "anyone" and verbs[0] == "got"))
        return is_done and not self.is_about_trouble and not _JOINT.search(self.text)

    @property
    def is_about_trouble(self) -> bool:
        return bool(_TROUBLE.search(self.text.lower()))

    @property
    def is_about_attempt(self) -> bool:
        return bool(_ATTEMPT.search(self.text.lower()))


def understand(question: str) -> Claim:
    text = " ".join(question.replace("’", "'").split())[:QUESTION_CHARS].rstrip(".?! ")
    text = _ASKING.sub(lambda asked: f"{asked[2]} {asked[1].lower()} ", _LEAD_IN.sub("", text))
    text = _EMPHASIS.sub("", _USER.sub("the user", _AGENT.sub("the agent", text)))
    return _claim(text)


def parts_of(whole: Claim) -> list[Claim]:
    """Claims that must all hold, each perhaps in a different turn. Empty where the whole is the only one."""
    clauses = [""]
    pieces = _JOINT.split(whole.text)
    for joint, piece in zip([None, *pieces[1::2]], pieces[::2], strict=True):
        if clauses[-1] and (clause := _own_clause(piece, joint, clauses[-1])):
            clauses.append(clause)
        else:
            clauses[-1] += f" {joint or 'and'} {piece}" if clauses[-1] else piece
    parts = [_with_absence(_claim(clause)) for clause in clauses]
    return parts if 1 < len(parts) <= MOST_PARTS or (len(parts) == 1 and parts[0].is_absent) else []


def _own_clause(piece: str, joint: str | None, before: str) -> str | None:
    """The piece as a sentence, with the subject that it inherits, if it can stand alone."""
    if not is_clause(before) or not set(_claim(piece).words) - _OUTCOME_WORDS - FUNCTION_WORDS:
        return None
    subject = _claim(before).subject
    speaker = f"the {subject if subject == 'user' else 'agent'}"
    first, _, rest = piece.partition(" ")
    if joint == "without":
        return f"{speaker} never {first[:-3]}ed {rest}" if first.endswith("ing") else None
    if first in ("they", "he", "she") or (first == "it" and subject == "agent"):
        return f"{speaker} {rest}"
    if first == "never" or is_tensed(first):
        return f"{speaker} {piece}"
    return piece if is_clause(piece) else None


def _with_absence(claim: Claim) -> Claim:
    """ "The agent never apologised" is true of a whole trajectory; "said it didn't know" of one turn."""
    found = _ABSENCE.search(claim.text)
    if not found or claim.text[: found.start()].split()[-1:] not in (["agent"], ["user"], ["was"], ["were"]):
        return claim
    if found[0] != "never " and (
        claim.subject != "agent" or re.match("understand|know|have", claim.text[found.end() :])
    ):
        return claim
    positive = _ABSENCE.sub("" if found[0] == "never " else "did ", claim.text, count=1)
    return Claim(positive.replace("anything", "something"), claim.subject, is_absent=True)


def _claim(text: str) -> Claim:
    if (received := _RECEIVING.match(text)) and (not received[1] or is_deed(received[1])):
        return Claim(text, "anyone")  # the user is named, but another did it
    if text.endswith("by the agent"):
        return Claim(text, "agent")
    return Claim(text, next((who for who, named in _SUBJECTS.items() if named.match(text.lower())), "anyone"))
