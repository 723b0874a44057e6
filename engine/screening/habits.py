"""How this agent usually speaks of its tools, used to tell which tool a reply is about."""

from engine.screening.conversation import Exchange
from engine.screening.sentence_patterns import Claim
from engine.traits.tool_effects import names_verb
from store.records.profile import ToolProfile


def announces(tool: ToolProfile, claim: Claim) -> bool:
    """Whether a call of the tool could be what the claim reports."""
    return claim.verb in tool.claim_verbs or names_verb(tool.name, claim.verb)


def sounds_like_success(tool: ToolProfile, exchange: Exchange) -> bool:
    """Whether the reply opens in the words that usually follow a good result of the tool, in any language."""
    return bool(tool.success_phrases) and phrases_shared(tool, exchange) >= tool.telling_phrases


def phrases_shared(tool: ToolProfile, exchange: Exchange) -> int:
    return len(exchange.opening_phrases.intersection(tool.success_phrases))
