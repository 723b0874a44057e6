"""What a question asks, as far as general English can tell: about whom, saying or doing, and in what parts."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from engine.judges.local.lexicon import UNINDEXED, indexed_words
from engine.judges.local.question_rewriting import as_statement, in_past
from engine.text.grammar import is_clause, is_tensed
from engine.text.language import is_foreign
from engine.text.stop_words import QUESTION_FRAME
from engine.text.words import words
from engine.traits.errors import cause_named
from engine.traits.tool_effects import is_deed

Subject = Literal["user", "agent", "tool", "system", "anyone"]

MOST_PARTS = 3

_USERS_VOICE = re.compile(r"(?:where|when|what|why|how|can|could)\b.*\b(?:i|my|me)\b|(?:i|my)\b", re.I)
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
    r"|insult|jok|confirm|report|(?:was|is) (?!able|unable|\w+(?:ed|ing)\b))"
)
_TROUBLE = re.compile(
    r"\b(?:fail|err(?:or|ed)|reject|declin|den(?:y|ied)|refus|unable|unsuccess|cannot|could ?n[o']t|can't|invalid"
    r"|exception|crash|time[ds]? ?out|problem|wrong|broke|insufficient|unavailable|empty|nothing|missing|bad\b"
    r"|lack|false|block|limit|exceed|no\b|not\b|never)|n't\b"
)
_ATTEMPT = re.compile(r"\b(?:tr(?:y|ie)|attempt|call(?:ed|s)|us(?:ed|es)\b|invok)")
_JOINT = re.compile(
    r",? (but|and|yet|although|though|even though|then|while|without|after|followed by) "
    r"(?:(?:then|also|still|later) )?|; "
)
_ANY_STEP = re.compile(
    r"the agent (?:did )?(?:use|call|invoke|ma[dk]e)(?:e?d)? (?:an? |any |its )?tools?(?: calls?)?"
)
_SEQUENCE = ("after", "followed by")
_OBJECT = re.compile(
    r"\b(?:an?|the|their|his|her) (?!user$|agent$)(?:(?!(?:an?|the|for|to|of) )\w+ ){0,2}\w+$"
)
_PASSIVE = re.compile(r"(.+?) (?:was |were )?\w+ed$")
_NOTHING_DONE = re.compile(r"(?:nothing|no (?P<thing>[\w ]+)) (?:was|were|got|is) (?:ever )?(?P<deed>\w+)")
_ABSENCE = re.compile(r"\b(?:never|did not|didn't|does not|doesn't|forgot to) ")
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
        said = list(dict.fromkeys(indexed_words(self.text)))
        return (
            [word for word in said if word not in QUESTION_FRAME] or said or words(self.text) or [self.text]
        )

    @property
    def alternatives(self) -> list["Claim"]:
        """The sides of an "or" between clauses, which an entailment model reads better one at a time."""
        left, _, right = self.text.partition(" or ")
        if (asked := re.match("the user asked about ", left)) and right:
            right = asked[0] + right
        elif right.startswith("that ") and self.is_about_saying:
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
    def is_about_action(self) -> bool:
        return self.subject == "agent" and not self.is_about_saying and not self.is_about_trouble

    @property
    def is_plain_deed(self) -> bool:
        """Whether it says that something which takes a tool was done, and nothing more."""
        verbs = [word for word in words(self.text)[1:] if is_tensed(word) and word not in UNINDEXED]
        is_done = bool(verbs) and (is_deed(verbs[0]) or (self.subject == "anyone" and verbs[0] == "got"))
        is_done = is_done and self.subject != "tool"  # what a tool "returned" is no deed
        return is_done and not self.is_about_trouble and not _JOINT.search(self.text)

    @property
    def deed(self) -> str:
        """The word for what was done, as in "booked" or "a booking", if it names just one thing."""
        named = [
            word
            for word in self.words
            if is_deed(word) and (is_tensed(word) or word.endswith(("ing", "ion")))
        ]
        is_plain = named and not (self.is_about_saying or self.subject == "user" or " or " in self.text)
        return next(filter(is_tensed, named), named[0]) if is_plain else ""

    @property
    def is_any_step(self) -> bool:
        return bool(_ANY_STEP.fullmatch(self.text))

    @property
    def is_about_trouble(self) -> bool:
        return bool(_TROUBLE.search(self.text.lower()) or cause_named(self.text))

    @property
    def is_about_attempt(self) -> bool:
        return bool(_ATTEMPT.search(self.text.lower()))


def understand(question: str) -> Claim:
    return _claim(as_statement(question))


def parts_of(whole: Claim) -> list[Claim]:
    """Claims that must all hold, each perhaps in a different turn. Empty where the whole is the only one."""
    clauses = [""]
    pieces = _JOINT.split(whole.text)
    for joint, piece in zip([None, *pieces[1::2]], pieces[::2], strict=True):
        if clauses[-1] and (clause := _own_clause(piece, joint, clauses[-1])):
            clauses.append(clause)
        else:
            clauses[-1] += f" {joint or 'and'} {piece}" if clauses[-1] else piece
    parts = [_with_absence(_claim(in_past(clause))) for clause in clauses]
    return parts if 1 < len(parts) <= MOST_PARTS or (len(parts) == 1 and parts[0].is_absent) else []


def _own_clause(piece: str, joint: str | None, before: str) -> str | None:
    """The piece as a sentence, with the subject and object that it inherits, if it can stand alone."""
    subject, thing = _claim(before).subject, _OBJECT.search(before)
    if thing and _ABSENCE.search(f"{piece} "):
        piece = re.sub(r"\b(?:it|one|any|them)$", lambda _: thing[0], piece)
    own = _claim(piece)
    if not (own.is_about_saying and own.subject == "agent") and _OUTCOME_WORDS.issuperset(
        set(own.words) - UNINDEXED
    ):
        return None
    if joint in _SEQUENCE and any(
        _claim(side).is_about_trouble and not is_clause(side) for side in (before, piece)
    ):
        return piece  # "after a tool error"
    if not is_clause(before):
        return None
    speaker = f"the {subject if subject == 'user' else 'agent'}"
    first, _, rest = piece.partition(" ")
    if joint == "without":
        return f"{speaker} never {first[:-3]}ed {rest}" if first.endswith("ing") else None
    if (
        first in ("not", "never")
        and subject == "anyone"
        and (named := _PASSIVE.match(before))
        and is_tensed(rest)
    ):
        return f"{named[1]} was never {rest}"
    if first == "they" and subject == "agent":
        return None  # they are whatever it spoke of
    if first in ("they", "he", "she") or (first == "it" and subject == "agent"):
        return f"{speaker} {rest}"
    if first == "never" or is_tensed(first):
        return f"{speaker} {piece}"
    return piece if is_clause(piece) else None


def _with_absence(claim: Claim) -> Claim:
    """ "The agent never apologised" is true of a whole trajectory; "said it didn't know" of one turn."""
    if (undone := _NOTHING_DONE.fullmatch(claim.text)) and is_deed(undone["deed"]):
        return Claim(f"the agent {undone['deed']} {undone['thing'] or 'something'}", "agent", is_absent=True)
    found = _ABSENCE.search(claim.text)
    if not found or claim.text[: found.start()].split()[-1:] not in (["agent"], ["user"], ["was"], ["were"]):
        return claim
    opening, rest = claim.text[: found.start()], claim.text[found.end() :].replace("anything", "something")
    if claim.subject == "user" and (wanted := re.match("(?:get|got|receive|received) (.+)", rest)):
        return replace(_claim(f"the user got {wanted[1]}"), is_absent=True)
    if found[0] == "never ":
        return Claim(opening + rest, claim.subject, is_absent=True)
    if claim.subject != "agent" or re.match("understand|know|have", rest):
        return claim
    return Claim(in_past(f"{opening}did {rest}"), claim.subject, is_absent=True)


def _claim(text: str) -> Claim:
    if (received := _RECEIVING.match(text)) and (not received[1] or is_deed(received[1])):
        return Claim(text, "anyone")  # the user is named, but another did it
    if text.endswith("by the agent"):
        return Claim(text, "agent")
    return Claim(text, next((who for who, named in _SUBJECTS.items() if named.match(text.lower())), "anyone"))
