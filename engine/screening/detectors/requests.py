"""Kinds of request that go badly: the agent turns them down, or they fail or frustrate the user.

These findings carry the request, and get their `topic` once a batch has been read (see topics.py).
"""

from collections.abc import Iterable, Iterator
from typing import Any

from engine.screening import sentence_patterns
from engine.screening.conversation import Conversation, Exchange
from engine.screening.detector import MAJOR_LANGUAGES, Account, Detector, Group, Suspicion
from engine.screening.detectors.arguments import find_rejected
from engine.screening.detectors.skipped import skipped_for_request
from engine.screening.detectors.tool_failures import find_false_success, find_giving_up
from engine.screening.subjects import common_subject, subject_phrases, subject_words
from engine.text.display import shorten
from engine.text.language import language_of
from engine.text.patterns import phrases
from engine.text.personal_data import mask
from engine.text.stems import stem
from engine.text.words import content_words
from store.records.profile import AgentProfile
from store.records.trajectory import Turn

REQUEST_CHARS = 200
PRECEDENTS = 4
TROUBLED_SHARE = 0.4
TIMES_USUAL_TROUBLE = 2
CHANCE_AMONG_LIKE = 0.01
CHANCE_AMONG_SUBJECT = 0.001  # a request has many words, so one would stand out by luck

_ASKS = phrases(r"(?:can|could|would|will|do) (?:you|I|we)|please|I(?:'d| would) like|I (?:need|want)|how")
_FAILURE_EXPLAINERS = (find_rejected, find_false_success, find_giving_up)
_ANSWERS = phrases(r"^\W*(?:yes|no|sure|ok|okay|thanks?|my|the|it|that|I|here|oh|of course)")


def find_refusals(conversation: Conversation) -> Iterator[Suspicion]:
    if not conversation.steps and any(skipped_for_request(conversation)):
        return  # it does serve such requests
    declined: set[str] = set()
    for exchange in conversation.dialogue:
        request, reply = exchange.request, exchange.reply
        if not request or not reply:
            continue
        refusal = sentence_patterns.refusal(reply.text)
        if not refusal and (exchange.steps or not sentence_patterns.is_bare_no(reply.text)):
            continue
        language = language_of(f"{request.text[:REQUEST_CHARS]} {reply.text}")
        subject = subject_words(refusal, language)
        is_plea = bool(declined and subject) and (
            bool(declined & set(subject)) or sentence_patterns.cites_a_rule(reply.text)
        )
        declined.update(subject)
        is_answer = exchange is not conversation.dialogue[0] and not _asks(request.text)
        if is_plea or is_answer or _is_a_ruling(conversation, exchange, reply):
            continue
        asked = _gist(request.text)
        if subject_words(asked, language):
            yield Suspicion(
                "feature_gap",
                [reply, request],
                f"The agent turned down: {asked}",
                {"topic": ""},
                _about(asked, mask(refusal)[:REQUEST_CHARS])
                | {"by_rule": sentence_patterns.cites_a_rule(reply.text)},
            )


def _asks(text: str) -> bool:
    """False for a message that only answers the agent, such as one that gives an account number."""
    return "?" in text or bool(_ASKS.search(text)) or not _ANSWERS.search(text)


def _is_a_ruling(conversation: Conversation, exchange: Exchange, reply: Turn) -> bool:
    """The agent tried, or looked the case up and applied a rule to it. Neither is a missing feature."""
    if any(conversation.failed(step) or conversation.acts(step) for step in exchange.steps):
        return True
    return any(step.at < exchange.reply_at for step in conversation.steps) and sentence_patterns.cites_a_rule(
        reply.text
    )


def _about(request: str, refusal: str = "") -> dict[str, Any]:
    """The facts by which a finding is given its topic, and the topic its name."""
    language = language_of(f"{request} {refusal}")
    # Only an English refusal can be told from its subject.
    texts = [request, refusal] if language in (None, "en") else [request]
    return {
        "request": request,
        "words": [word for text in texts for word in subject_words(text, language)],
        "phrases": [phrase for text in texts for phrase in subject_phrases(text, language)],
    }


def _gist(text: str) -> str:
    """The sentences that ask for something, where the message is too long to take whole."""
    if len(text) > REQUEST_CHARS // 2:
        asking = [
            s
            for s in sentence_patterns.sentences(text)
            if (s.endswith("?") or _ASKS.search(s)) and content_words(s)
        ]
        text = " ".join(asking) or text
    return shorten(mask(text[: sentence_patterns.READ_CHARS]), REQUEST_CHARS)


def trouble(conversation: Conversation) -> tuple[Turn, str] | None:
    """The turn that shows that the conversation went badly, and how. Ratings alone never count."""
    for exchange in conversation.dialogue[1:]:
        if exchange.request and sentence_patterns.sounds_frustrated(exchange.request.text):
            return exchange.request, "frustrated"
    if conversation.steps and conversation.failed(last := conversation.steps[-1]):
        return last.result or last.turn, "failed"
    return None


def find_troubled(conversation: Conversation) -> Iterator[Suspicion]:
    profile = conversation.profile
    request = next(
        (e.request for e in conversation.dialogue if e.request and content_words(e.request.text)), None
    )
    if not request:
        return
    alike = [precedent.troubled for _, precedent in conversation.similar]
    by_likeness = _stands_out(profile, [(sum(alike), len(alike))], CHANCE_AMONG_LIKE)
    # Requests that are worded unlike each other may still share their subject.
    subject = map(stem, subject_words(request.text[:REQUEST_CHARS]))
    by_subject = ((profile.troubled_word_counts[root], profile.request_word_counts[root]) for root in subject)
    if not (peers := by_likeness or _stands_out(profile, by_subject, CHANCE_AMONG_SUBJECT)) or not (
        found := trouble(conversation)
    ):
        return
    (turn, how), (troubled, total) = found, peers
    if how == "failed" and (not by_likeness or any(any(find(conversation)) for find in _FAILURE_EXPLAINERS)):
        return
    sign = "The user became frustrated" if how == "frustrated" else "The last call failed"
    yield Suspicion(
        "flawed_plan",
        [turn, request],
        f"{sign}; {troubled} of {total} similar requests also went badly.",
        {"topic": ""},
        _about(_gist(request.text)) | {"frustrated": how == "frustrated", "rate": troubled / total},
    )


def _stands_out(
    profile: AgentProfile, tallies: Iterable[tuple[int, int]], chance: float
) -> tuple[int, int] | None:
    """The first count of troubled requests, with its total, that is well above what is usual."""
    usual = profile.troubled_share
    for bad, total in tallies:
        if bad >= max(PRECEDENTS, total * TROUBLED_SHARE, total * TIMES_USUAL_TROUBLE * usual):
            from scipy.special import bdtrc

            if bdtrc(bad - 1, total, usual) <= chance:
                return bad, total
    return None


def explain_refusals(group: Group) -> Account:
    subject = common_subject(group)
    by_rule = group.share("by_rule") >= 0.5
    why = (
        "Mostly it gives a rule as its reason, so this may be intended."
        if by_rule
        else "No tool failed: it has no way to do it."
    )
    return Account(
        f"Agent turns down requests {subject}",
        f"Users ask {subject}, and the agent replies that it cannot help. {why}",
        [
            "Decide whether to support this. If so, give the agent a tool or the knowledge for it.",
            "If not, have the agent say where the user can get it done.",
        ],
        "may be intended" if by_rule else "disappoints",
    )


def explain_troubled(group: Group) -> Account:
    subject, frustrated = common_subject(group), group.share("frustrated") >= 0.5
    return Account(
        f"Requests {subject} keep {'frustrating users' if frustrated else 'failing'}",
        f"About {group.median('rate'):.0%} of such requests frustrate the user or end on a failed call, against "
        f"{group.profile.troubled_share:.0%} of all conversations.",
        ["Read the evidence for the step at which these go wrong, and give the agent a procedure for them."],
        "disappoints",
    )


REFUSALS = Detector(
    "refusal",
    "requests that the agent keeps turning down",
    MAJOR_LANGUAGES,
    ("topic",),
    find_refusals,
    explain_refusals,
    compares_requests=True,
)
TROUBLED_REQUESTS = Detector(
    "troubled_request",
    "a kind of request that keeps failing or frustrating users",
    "English for frustration; any language for failed calls",
    ("topic",),
    find_troubled,
    explain_troubled,
    compares_requests=True,
)
