"""A trajectory as the detectors see it: exchanges, steps and what is normal for this agent."""

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from engine.screening import sentence_patterns
from engine.text.language import language_of
from engine.text.stems import stems
from engine.text.words import word_pairs
from engine.traits.errors import error_kind, reads_as_turned_down
from engine.traits.tool_effects import effect_of
from store.records.profile import AgentProfile, Precedent, ToolProfile
from store.records.trajectory import Step, Trajectory, Turn

OPENING_CHARS = 300
NOTICE_CHARS = 300

_LETTERS = re.compile(r"[^\W\d_]+")
_FIGURE = re.compile(r"\d[\d.]*\d")


@dataclass
class Exchange:
    """A request, and all that one agent did before the next."""

    request: Turn | None
    agent: str | None
    steps: list[Step] = field(default_factory=list)
    reply: Turn | None = None  # what the agent said after its last call
    reply_at: int = 0

    @cached_property
    def claims(self) -> list[sentence_patterns.Claim]:
        return sentence_patterns.claims(self.reply.text) if self.reply else []

    @cached_property
    def opening(self) -> str:
        return sentence_patterns.spoken(self.reply.text)[:OPENING_CHARS] if self.reply else ""

    @cached_property
    def opening_phrases(self) -> set[str]:
        return word_pairs(self.opening)

    @cached_property
    def opening_stems(self) -> list[str]:
        return sorted(stems(self.opening))


class Conversation:
    def __init__(self, trajectory: Trajectory, profile: AgentProfile) -> None:
        self.trajectory = trajectory
        self.turns = trajectory.turns
        self.profile = profile
        self.steps = trajectory.steps()
        self.tools_called = {step.call.name for step in self.steps}
        self.similar: list[tuple[float, Precedent]] = []  # other conversations by likeness, closest first

    @cached_property
    def exchanges(self) -> list[Exchange]:
        steps_at: dict[int, list[Step]] = {}
        for step in self.steps:
            steps_at.setdefault(step.at, []).append(step)
        exchanges: list[Exchange] = []
        current: dict[tuple[str | None, str | None], Exchange] = {}
        for position, turn in enumerate(self.turns):
            thread = (turn.agent, turn.parent_call_id)
            if turn.role == "human" or (turn.role == "ai" and thread not in current):
                current[thread] = Exchange(turn if turn.role == "human" else None, turn.agent)
                exchanges.append(current[thread])
            if turn.role == "ai":
                exchange = current[thread]
                if turn.tool_calls:
                    exchange.steps += steps_at.get(position, [])
                    exchange.reply = None
                elif turn.text and not exchange.reply:
                    exchange.reply, exchange.reply_at = turn, position
        return exchanges

    @cached_property
    def dialogue(self) -> list[Exchange]:
        """The exchanges with the user, without those of sub-agents."""
        return [exchange for exchange in self.exchanges if not exchange.agent]

    @cached_property
    def replies(self) -> list[Turn]:
        """Everything that the agent said to the user."""
        return [turn for turn in self.turns if turn.role == "ai" and turn.text and not turn.agent]

    @cached_property
    def user_text(self) -> str:
        """In lower case."""
        return "\n".join(turn.text for turn in self.turns if turn.role == "human" and not turn.agent).lower()

    @cached_property
    def briefing(self) -> str:
        """What the user and the system prompt said, in lower case."""
        return "\n".join(
            [*(turn.text.lower() for turn in self.turns if turn.role == "system"), self.user_text]
        )

    def is_english(self, reply: str) -> bool:
        """A reply that is too terse to tell is in the language of the user."""
        return (language_of(reply) or language_of(self.user_text)) == "en"

    def was_given(self, value: str, before: int) -> bool:
        """Whether the value occurs, in any case, in a prompt, message or result before that position."""
        text, starts = self._given
        return text.find(value.lower(), 0, starts[before]) >= 0

    def has_figures_from_nowhere(self, exchange: Exchange) -> bool:
        return any(
            not self.was_given(figure, exchange.reply_at) for figure in _FIGURE.findall(exchange.opening)
        )

    @cached_property
    def _given(self) -> tuple[str, list[int]]:
        texts = ["" if turn.role == "ai" else turn.text.lower() for turn in self.turns]
        starts = [0]
        for text in texts:
            starts.append(starts[-1] + len(text) + 1)
        return "\n".join(texts), starts

    def tool(self, name: str) -> ToolProfile:
        known = self.profile.tools.get(name)
        return known if known and known.sampled_calls else _by_name_alone(name)

    def acts(self, step: Step) -> bool:
        return self.tool(step.call.name).acts

    def failed(self, step: Step) -> bool:
        result = step.result
        return self.erred(step) or bool(result and self.acts(step) and reads_as_turned_down(result.text))

    def erred(self, step: Step) -> bool:
        """The result says that it is an error, or is a notice of trouble in place of the tool's usual kind."""
        if not step.result or step.result.failed:
            return bool(step.result)
        text = step.result.text
        usual = self.tool(step.call.name).usual_openings if len(text) <= NOTICE_CHARS else []
        return bool(usual) and first_word(text) not in usual and _is_trouble_notice(text)

    def succeeded(self, step: Step) -> bool:
        return step.result is not None and not self.failed(step)

    def recovered(self, step: Step) -> bool:
        """Whether a later call of the same tool worked."""
        return self._last_success.get(step.call.name, -1) > step.at

    @cached_property
    def _last_success(self) -> dict[str, int]:
        return {step.call.name: step.at for step in self.steps if self.succeeded(step)}


@lru_cache(maxsize=5_000)
def _by_name_alone(name: str) -> ToolProfile:
    return ToolProfile(name=name, acts=effect_of(name) == "acts")


def first_word(text: str) -> str:
    """Of a JSON object, that is its first key."""
    word = _LETTERS.search(text, 0, 40)
    return word[0].lower() if word else ""


@lru_cache(maxsize=1_000)
def _is_trouble_notice(text: str) -> bool:
    if text.count(" ") < 2 or "\n" in text.strip() or reads_as_turned_down(text):
        return False
    kind = error_kind(text)
    return kind == "invalid" or (
        kind == "unavailable"
        and (sentence_patterns.admits_failure(text) or sentence_patterns.tells_of_outage(text))
    )
