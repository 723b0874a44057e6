"""How this agent usually speaks of its tools, used to tell which tool a reply is about."""

from engine.screening.conversation import Exchange
from engine.screening.wording import Claim
from engine.screening.words import name_stems, stem
from store.records.profile import ToolProfile

_SYNONYMS = [
    frozenset(map(stem, verbs.split()))
    for verbs in (
        "update change modify edit set upgrade downgrade switch replace adjust correct amend patch move reschedule",
        "send email post forward message notify reply share resend",
        "create add open file submit raise log register place make insert append schedule start save write",
        "book reserve schedule",
        "delete remove drop erase",
        "pay transfer wire send",
        "refund credit reimburse",
        "freeze block lock suspend disable deactivate",
        "transfer escalate forward",
        "deploy release publish",
    )
]


def names_verb(tool: str, verb: str) -> bool:
    """Whether the tool's name holds that verb, or one that means the same."""
    name = name_stems(tool)
    return verb in name or any(verb in verbs and verbs & name for verbs in _SYNONYMS)


def announces(tool: ToolProfile, claim: Claim) -> bool:
    """Whether a call of the tool could be what the claim reports."""
    return claim.verb in tool.claim_verbs or names_verb(tool.name, claim.verb)


def sounds_like_success(tool: ToolProfile, exchange: Exchange) -> bool:
    """Whether the reply opens in the words that usually follow a good result of the tool, in any language."""
    return bool(tool.success_phrases) and phrases_shared(tool, exchange) >= tool.telling_phrases


def phrases_shared(tool: ToolProfile, exchange: Exchange) -> int:
    return len(exchange.opening_phrases.intersection(tool.success_phrases))
