"""A kind of request that keeps failing or frustrating users."""

from collections.abc import Iterable, Iterator

from engine.screening import sentence_patterns
from engine.screening.conversation import Conversation
from engine.screening.detector import TOPIC, Account, Detector, Group, SearchFact, Shown, Suspicion
from engine.screening.detectors import false_success, giving_up, rejected_arguments
from engine.screening.subjects import REQUEST_CHARS, common_subject, request_gist, subject_words, topic_facts
from engine.text.stems import stem
from engine.text.words import content_words
from store.records.profile import AgentProfile
from store.records.trajectory import Turn

PRECEDENTS = 4
TROUBLED_SHARE = 0.4
TIMES_USUAL_TROUBLE = 2
CHANCE_AMONG_LIKE = 0.01
CHANCE_AMONG_SUBJECT = 0.001  # a request has many words, so one would stand out by luck
_FAILURE_EXPLAINERS = (rejected_arguments.DETECTOR, false_success.DETECTOR, giving_up.DETECTOR)


def trouble(conversation: Conversation) -> tuple[Turn, str] | None:
    """The turn that shows that the conversation went badly, and how. Ratings alone never count."""
    for exchange in conversation.dialogue[1:]:
        if exchange.request and sentence_patterns.sounds_frustrated(exchange.request.text):
            return exchange.request, "frustrated"
    if conversation.steps and conversation.failed(last := conversation.steps[-1]):
        return last.result or last.turn, "failed"
    return None


def find(conversation: Conversation) -> Iterator[Suspicion]:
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
    if how == "failed" and (
        not by_likeness or any(any(other.find(conversation)) for other in _FAILURE_EXPLAINERS)
    ):
        return
    sign = "The user became frustrated" if how == "frustrated" else "The last call failed"
    yield Suspicion(
        "flawed_plan",
        [turn, request],
        f"{sign}; {troubled} of {total} similar requests also went badly.",
        {"topic": ""},
        topic_facts(request_gist(request.text))
        | {"frustrated": how == "frustrated", "rate": troubled / total},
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


def explain(group: Group) -> Account:
    subject, frustrated = common_subject(group), group.share("frustrated") >= 0.5
    return Account(
        f"Requests {subject} keep {'frustrating users' if frustrated else 'failing'}",
        f"About {group.median('rate'):.0%} of such requests frustrate the user or end on a failed call, against "
        f"{group.profile.troubled_share:.0%} of all conversations.",
        ["Read the evidence for the step at which these go wrong, and give the agent a procedure for them."],
        "disappoints",
    )


def _for_search(conversation: Conversation) -> Iterator[Shown]:
    for exchange in conversation.dialogue:
        if exchange.request and sentence_patterns.sounds_frustrated(exchange.request.text):
            yield "The user expressed annoyance.", [exchange.request]


DETECTOR = Detector(
    name="troubled_request",
    version=1,
    looks_for="a kind of request that keeps failing or frustrating users",
    languages="English for frustration; any language for failed calls",
    parameters=[TOPIC],
    find=find,
    explain=explain,
    search=[SearchFact(_for_search, ["The user was angry or unhappy with the agent."])],
    uses=_FAILURE_EXPLAINERS,
    compares_requests=True,
)
