"""Requests that the agent turns down."""

from collections.abc import Iterator

from engine.screening import sentence_patterns
from engine.screening.conversation import Conversation, Exchange
from engine.screening.detector import (
    MAJOR_LANGUAGES,
    TOPIC,
    Account,
    Detector,
    Group,
    SearchFact,
    Shown,
    Suspicion,
)
from engine.screening.detectors import skipped_tool
from engine.screening.detectors.skipped_tool import skipped_for_request
from engine.screening.subjects import (
    ASKS,
    REQUEST_CHARS,
    common_subject,
    request_gist,
    subject_words,
    topic_facts,
)
from engine.text.language import language_of
from engine.text.patterns import phrases
from engine.text.personal_data import mask
from engine.traits.steps import without_ids
from store.records.trajectory import Turn

_ANSWERS = phrases(r"^\W*(?:yes|no|sure|ok|okay|thanks?|my|the|it|that|I|here|oh|of course)")


def find(conversation: Conversation) -> Iterator[Suspicion]:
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
        asked = request_gist(request.text)
        if subject_words(asked, language):
            yield Suspicion(
                "feature_gap",
                [reply, request],
                f"The agent turned down: {asked}",
                {"topic": ""},
                topic_facts(asked, mask(refusal)[:REQUEST_CHARS])
                | {"by_rule": sentence_patterns.cites_a_rule(reply.text)},
            )


def _asks(text: str) -> bool:
    """False for a message that only answers the agent, such as one that gives an account number."""
    return "?" in text or bool(ASKS.search(text)) or not _ANSWERS.search(text)


def _is_a_ruling(conversation: Conversation, exchange: Exchange, reply: Turn) -> bool:
    """The agent tried, or looked the case up and applied a rule to it. Neither is a missing feature."""
    if any(conversation.failed(step) or conversation.acts(step) for step in exchange.steps):
        return True
    return any(step.at < exchange.reply_at for step in conversation.steps) and sentence_patterns.cites_a_rule(
        reply.text
    )


def explain(group: Group) -> Account:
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


def _for_search(conversation: Conversation) -> Iterator[Shown]:
    for exchange in conversation.dialogue:
        if exchange.reply and (refusal := sentence_patterns.refusal(exchange.reply.text)):
            yield f'The agent declined: "{without_ids(refusal, "…")}"', [exchange.reply, exchange.request]


DETECTOR = Detector(
    name="refusal",
    version=1,
    looks_for="requests that the agent keeps turning down",
    languages=MAJOR_LANGUAGES,
    parameters=[TOPIC],
    find=find,
    explain=explain,
    search=[
        SearchFact(
            _for_search,
            [
                "The agent refused a request that is beyond its abilities.",
            ],
            denies_action=True,
        )
    ],
    uses=[skipped_tool.DETECTOR],
    compares_requests=True,
)
