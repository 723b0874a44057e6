"""An action taken without the go-ahead that this agent nearly always gets for it."""

from collections.abc import Iterator

from engine.screening.conversation import Conversation, Exchange
from engine.screening.detector import ENGLISH, Account, Detector, Group, Suspicion
from engine.text.display import listed
from engine.text.patterns import phrases

_AGREES = phrases(
    r"yes|yeah|yep|yup|sure|ok|okay|alright|fine|correct|right|confirm\w*|approve\w*|agree\w*|proceed\w*",
    r"go (?:ahead|with|for)|do (?:it|that|so)|please do|let's|sounds? \w+|that works|perfect|absolutely",
)
_ASKS_CONSENT = phrases(
    r"confirm|proceed|go ahead|shall I|should I|(?:like|want) me to|is that (?:ok|okay|right)"
)


def has_go_ahead(exchange: Exchange, previous: Exchange | None) -> bool:
    """The user agreed, or answered the agent's own question of whether to go on."""
    asked = previous.reply.text[-400:] if previous and previous.reply else ""
    answer = exchange.request.text if exchange.request else ""
    return bool(_AGREES.search(answer[:400]) or (_ASKS_CONSENT.search(asked) and "?" not in answer))


def find(conversation: Conversation) -> Iterator[Suspicion]:
    previous = None
    for exchange in conversation.dialogue:
        steps = [step for step in exchange.steps if conversation.tool(step.call.name).needs_go_ahead]
        is_retry = previous is not None and any(map(conversation.failed, previous.steps))
        if steps and not is_retry and not has_go_ahead(exchange, previous):
            tool = steps[0].call.name
            reason = f"{tool} was called before the user had confirmed it, which is unusual for this agent."
            yield Suspicion("flawed_plan", [steps[0].turn, exchange.request], reason, {}, {"tool": tool})
        previous = exchange


def explain(group: Group) -> Account:
    tools = listed(group.commonest("tool"), "or")
    return Account(
        "Agent acts before the user has confirmed",
        f"The agent calls {tools} without having asked, and before the user has agreed. Healthy conversations "
        "get a go-ahead for the same tools first.",
        [
            f"Enforce the confirmation in code: hold a call of {tools} until the user has approved its details."
        ],
        "disappoints",
    )


DETECTOR = Detector(
    name="unconfirmed_action",
    version=1,
    looks_for="an action without the go-ahead that the agent usually gets",
    languages=ENGLISH,
    parameters=[],
    find=find,
    explain=explain,
)
