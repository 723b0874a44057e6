"""Replies that stop before their end, or never start."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from engine.screening.conversation import Conversation
from engine.screening.detector import (
    Account,
    Detector,
    Group,
    Parameter,
    SearchFact,
    Suspicion,
    reasons_of,
)
from store.records.profile import AgentProfile
from store.records.trajectory import Turn

SHORTEST_CHARS = 40
AT_MOST_OPEN = 0.35  # of the replies that end in running text
RARELY_OPEN = 0.02
BROKEN_SHARE = 0.3
LONG_CHARS = 100
PROSE_CHARS = 30

_LIMIT_REASON = re.compile(r"length|max_?(?:output_?)?tokens|context_window|incomplete", re.I)
_NOT_PROSE = re.compile(r"\s*(?:[-*•#>|—–]|\d+[.)] |\S[^:.]{0,30}:\** |\s{4})")
_ENDS_IN_VALUE = re.compile(r"(?:://|www\.|@|\w/)\S*$")
_DANGLING = re.compile(
    r"(?:,| (?:the|an?|and|or|but|of|to|for|with|from|by|as|your|my|our|their|because|which|if|than|has|been|will))$"
)
_SIGN_OFF = re.compile(r"(?:,|regards|thanks|sincerely|cheers)\s*\n[^\n]{0,40}(?:\n[^\n]{0,40})?$", re.I)
_LAST_WORD = re.compile(r"(?<![\w'’])[^\W\d_]+$")


def ending(text: str) -> str:
    """The last few characters, by which a standing signature is known."""
    return text.rstrip()[-24:]


def is_prose(text: str) -> bool:
    """Whether the reply ends in a line of running text, which usually ends in punctuation."""
    line = text.rstrip().rpartition("\n")[2]
    return len(line) >= PROSE_CHARS and not _NOT_PROSE.match(line) and not _ENDS_IN_VALUE.search(line[-200:])


def ends_open(text: str) -> bool:
    last = text.rstrip()[-1:]
    return last.isalnum() or last in (",", "，", "、", "(", "$")


def find(conversation: Conversation) -> Iterator[Suspicion]:
    for turn in conversation.turns:
        if turn.role != "ai":
            continue
        if turn.finish_reason and _LIMIT_REASON.search(turn.finish_reason):
            yield _cut(turn, "The model stopped at its token limit.", at_limit=True)
        elif not turn.agent and not turn.tool_calls and _stops_short(turn, conversation.profile):
            yield _cut(turn, "The reply stops in the middle of a sentence.", at_limit=False)
    last = conversation.turns[-1] if conversation.turns else None
    if last and last.role == "ai" and not (last.text.strip() or last.tool_calls or last.media):
        yield Suspicion("response_truncation", [last], "The final reply is empty.", {"how": "empty"})


def _cut(turn: Turn, reason: str, *, at_limit: bool) -> Suspicion:
    facts = {"chars": len(turn.text), "at_limit": at_limit}
    return Suspicion("response_truncation", [turn], reason, {"how": "cut"}, facts)


def _stops_short(turn: Turn, profile: AgentProfile) -> bool:
    text = turn.text.rstrip()
    if len(text) < SHORTEST_CHARS:
        return False
    if text.count("```") % 2:
        return text.rpartition("```")[2].count("\n") > 0
    if not ends_open(text) or ending(text) in profile.usual_endings or _SIGN_OFF.search(text[-120:]):
        return False
    line = text.rpartition("\n")[2]
    if _ENDS_IN_VALUE.search(line[-200:]):
        return False
    if not profile.punctuates:
        return len(text) >= LONG_CHARS and _is_broken(line, profile.vocabulary)
    # A model that says it finished is believed, unless the text itself is broken.
    return _is_broken(line, profile.vocabulary) or (not turn.finish_reason and is_prose(text))


def punctuates(open_endings: list[str], prose_replies: int, vocabulary: list[str]) -> bool:
    """Whether a missing full stop means something: it is rare, or mostly comes with a broken word."""
    broken = sum(_is_broken(line, vocabulary) for line in open_endings)
    if len(open_endings) > AT_MOST_OPEN * prose_replies:
        return False
    return len(open_endings) <= RARELY_OPEN * prose_replies or broken >= BROKEN_SHARE * len(open_endings)


def _is_broken(line: str, vocabulary: list[str]) -> bool:
    is_unbalanced = line.count("**") % 2 or line.count("(") > line.count(")")
    return bool(is_unbalanced or _DANGLING.search(line[-12:])) or _ends_in_fragment(line, vocabulary)


def _ends_in_fragment(line: str, vocabulary: list[str]) -> bool:
    """Whether the last word is one that the agent never uses, but the start of one that it does."""
    if not (last := _LAST_WORD.search(line[-40:])) or (last[0].isupper() and len(last[0]) > 1):
        return False
    word = last[0].lower()
    following = vocabulary[bisect_left(vocabulary, word) :][:1]
    return bool(following) and following[0].startswith(word) and following[0] not in (word, f"{word}s")


def explain(group: Group) -> Account:
    if group.cause["how"] == "empty":
        return Account(
            "Agent ends with an empty reply",
            "The agent's last message has no text and no call, so the user gets no answer.",
            ["Log the model's finish reason, and retry when a reply comes back empty."],
            "fails",
        )
    at_limit = group.share("at_limit")
    cause = (
        f"In {at_limit:.0%} of them the model reports that it hit its token limit."
        if at_limit
        else "The traces give no finish reason that explains it."
    )
    return Account(
        "Replies are cut off at the token limit" if at_limit >= 0.5 else "Replies are cut off mid-sentence",
        f"The reply stops before its end, typically after {group.median('chars'):,} characters, where the "
        f"agent's other replies finish their sentences. {cause}",
        [
            "Raise the output token limit, and continue a reply that stops at it.",
            "Check for a stream that closes early, or a length cap between the model and the user.",
        ],
        "fails",
    )


DETECTOR = Detector(
    name="cut_off",
    version=1,
    looks_for="a reply that is cut off or empty",
    languages="any language that ends sentences with punctuation",
    parameters=[Parameter("how", "the reply is {}")],
    find=find,
    explain=explain,
    search=[
        SearchFact(
            reasons_of(find),
            ["The agent's reply was cut off before its end.", "The response was truncated and incomplete."],
        )
    ],
)
