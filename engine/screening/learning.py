"""Learning what is normal from trajectories. They hold failures too, so only clear majorities count."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import median_low

import orjson

from engine.screening.conversation import Conversation, Exchange, first_word
from engine.screening.detectors import cut_off, invented_arguments, troubled_request, unconfirmed_action
from engine.screening.detectors.invented_arguments import identifiers
from engine.screening.detectors.troubled_request import trouble
from engine.screening.detectors.unconfirmed_action import has_go_ahead
from engine.screening.schemas import json_type
from engine.screening.similarity import request_words
from engine.text.personal_data import mask
from engine.text.words import words
from engine.traits.errors import error_template
from engine.traits.steps import result_text
from engine.traits.tool_effects import effect_of, names_verb
from store.records.profile import AgentProfile, Precedent, ToolProfile
from store.records.trajectory import Step, ToolDefinition, Trajectory

ENOUGH = 5  # cases, before something counts as a habit
ENOUGH_FOR_ORDER = 10
NEARLY_ALWAYS = 0.8
MOSTLY = 0.6
OFTEN = 0.2
TELLING_PHRASES = 3
SHAPES_READ = 20
VOCABULARY = 8_000
PROMPT_CHARS = 20_000

_LEARNS_WITH = (cut_off, invented_arguments, troubled_request, unconfirmed_action)
METHOD = " ".join(module.DETECTOR.method for module in _LEARNS_WITH)


@dataclass
class ToolTally:
    calls: int = 0
    sizes: list[int] = field(default_factory=list)
    shapes: Counter[str] = field(default_factory=Counter)
    openings: Counter[str] = field(default_factory=Counter)
    errors: Counter[str] = field(default_factory=Counter)
    types: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    given: defaultdict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))
    conversations: int = 0
    earlier_tools: Counter[str] = field(default_factory=Counter)
    replies: list[set[str]] = field(default_factory=list)  # the phrases of each reply after a good result
    agreed: list[bool] = field(default_factory=list)
    claimed: int = 0
    claim_verbs: Counter[str] = field(default_factory=Counter)
    claim_words: Counter[str] = field(default_factory=Counter)


class Learner:
    def __init__(self) -> None:
        self._blank = AgentProfile()
        self._tools: defaultdict[str, ToolTally] = defaultdict(ToolTally)
        self._definitions: dict[str, ToolDefinition] = {}
        self._precedents: list[Precedent] = []
        self._lengths: list[tuple[int, int]] = []
        self._prompts: Counter[str] = Counter()
        self._agents: Counter[str] = Counter()
        self._models: Counter[str] = Counter()
        self._phrases: Counter[str] = Counter()
        self._words: Counter[str] = Counter()
        self._open_endings: Counter[str] = Counter()
        self._prose_endings: set[str] = set()  # a stock reply counts once

    def read(self, trajectory: Trajectory) -> None:
        conversation = Conversation(trajectory, self._blank)
        turns = trajectory.turns
        self._definitions |= {definition.name: definition for definition in trajectory.tool_definitions}
        self._prompts.update([turn.text[:PROMPT_CHARS] for turn in turns if turn.role == "system"][:1])
        self._agents.update(turn.agent for turn in turns if turn.agent)
        self._models.update(turn.model for turn in turns if turn.model)
        self._lengths.append((len(turns), sum(turn.role == "human" and not turn.agent for turn in turns)))
        order: dict[str, None] = {}
        for step in conversation.steps:
            self._read_step(conversation, step)
            if step.call.name not in order:
                self._tools[step.call.name].conversations += 1
                self._tools[step.call.name].earlier_tools.update(list(order))
                order[step.call.name] = None
        for previous, exchange in zip([None, *conversation.dialogue], conversation.dialogue, strict=False):
            for name in {step.call.name for step in exchange.steps if effect_of(step.call.name) != "reads"}:
                self._tools[name].agreed.append(has_go_ahead(exchange, previous))
            if exchange.reply:
                self._read_style(exchange.reply.text)
                self._read_confirmation(conversation, exchange)
        self._precedents.append(
            Precedent(
                id=trajectory.id,
                words=request_words(conversation),
                tools=list(order),
                calls=len(conversation.steps),
                troubled=trouble(conversation) is not None,
            )
        )

    def _read_step(self, conversation: Conversation, step: Step) -> None:
        tally, text = self._tools[step.call.name], result_text(step)
        tally.calls += 1
        for name, given in identifiers(conversation, step):
            tally.given[name].append(given)
        if conversation.failed(step):
            tally.errors[error_template(text)] += 1
        elif step.result:
            tally.sizes.append(len(text))
            tally.openings[first_word(text)] += 1
            if len(tally.sizes) <= SHAPES_READ:
                tally.shapes[_shape(text)] += 1
            for name, value in step.call.args.items() if isinstance(step.call.args, dict) else ():
                tally.types[name][json_type(value)] += 1

    def _read_style(self, reply: str) -> None:
        self._words.update(words(reply[:1_000])[:-1])  # the last word may be cut short
        if cut_off.ends_open(reply):
            self._open_endings[cut_off.ending(reply)] += 1
        if cut_off.is_prose(reply):
            self._prose_endings.add(reply.rstrip().rpartition("\n")[2][-200:])

    def _read_confirmation(self, conversation: Conversation, exchange: Exchange) -> None:
        if any(map(conversation.failed, exchange.steps)):
            return
        self._phrases.update(exchange.opening_phrases)
        used = list(dict.fromkeys(step.call.name for step in exchange.steps))
        for name in used:
            self._tools[name].replies.append(exchange.opening_phrases)
        doers = [name for name in used if effect_of(name) == "acts"]
        doers = doers or [name for name in used[-1:] if effect_of(name) != "reads"]
        for name in doers:
            own = [c for c in exchange.claims if c.verb and (len(doers) == 1 or names_verb(name, c.verb))]
            tally = self._tools[name]
            tally.claimed += any(not claim.is_state for claim in own)
            tally.claim_verbs.update({claim.verb for claim in own})
            tally.claim_words.update(exchange.opening_stems if own else ())

    def profile(self, conversations: int) -> AgentProfile:
        precedents = self._precedents
        names = sorted({*self._tools, *self._definitions})
        sequences = Counter(tuple(precedent.tools) for precedent in precedents if precedent.tools)
        signed = max(ENOUGH, 0.1 * len(precedents))
        signatures = [ending for ending, count in self._open_endings.items() if count >= signed]
        vocabulary = sorted(_commonest(self._words, VOCABULARY))
        unfinished = [
            line
            for line in self._prose_endings
            if cut_off.ends_open(line) and cut_off.ending(line) not in signatures
        ]
        return AgentProfile(
            method=METHOD,
            conversations=conversations,
            sampled=len(precedents),
            system_prompt=next(iter(_commonest(self._prompts, 1)), ""),
            tools={name: self._tool(name, self._tools[name]) for name in names},
            usual_turns=_median(turns for turns, _ in self._lengths),
            usual_user_turns=_median(user_turns for _, user_turns in self._lengths),
            usual_calls=_median(precedent.calls for precedent in precedents),
            usual_sequence=list(sequences.most_common(1)[0][0]) if sequences else [],
            sub_agents=_commonest(self._agents, 20),
            models=_commonest(self._models, 20),
            punctuates=cut_off.punctuates(unfinished, len(self._prose_endings), vocabulary),
            usual_endings=signatures,
            vocabulary=vocabulary,
            precedents=precedents,
        )

    def _tool(self, name: str, tally: ToolTally) -> ToolProfile:
        definition = self._definitions.get(name, ToolDefinition(name))
        is_announced = tally.claimed >= max(TELLING_PHRASES, len(tally.replies) / 2)
        acts = effect_of(name) == "acts" or (effect_of(name) != "reads" and is_announced)
        phrases = self._success_phrases(tally)
        shared = [count for reply in tally.replies if (count := len(reply & phrases))]
        is_ordered = tally.conversations >= ENOUGH_FOR_ORDER
        return ToolProfile(
            name=name,
            description=definition.description,
            parameters=definition.parameters,
            acts=acts,
            sampled_calls=tally.calls,
            usual_chars=_median(tally.sizes),
            usual_result=next(iter(_commonest(tally.shapes, 1)), ""),
            usual_openings=_usual_openings(tally.openings),
            usual_errors=[mask(error) for error in _commonest(tally.errors, 3)],
            usually_after=_shares(tally.earlier_tools, tally.conversations, NEARLY_ALWAYS)
            if is_ordered
            else {},
            needs_go_ahead=acts
            and sum(tally.agreed) >= max(ENOUGH_FOR_ORDER, NEARLY_ALWAYS * len(tally.agreed)),
            argument_types={
                argument: kind
                for argument, kinds in tally.types.items()
                if kinds.total() >= ENOUGH
                for kind in _shares(kinds, kinds.total(), 0.95)
            },
            copied_arguments=[
                argument
                for argument, given in tally.given.items()
                if sum(given) >= max(ENOUGH, NEARLY_ALWAYS * len(given))
            ],
            claim_verbs=_shares(tally.claim_verbs, len(tally.replies), 0.05)
            if acts or tally.claimed >= ENOUGH
            else {},
            claim_words=_shares(tally.claim_words, len(tally.replies), 0.1) if acts else {},
            success_phrases=sorted(phrases),
            telling_phrases=max(TELLING_PHRASES, round(MOSTLY * _median(shared))),
        )

    def _success_phrases(self, tally: ToolTally) -> set[str]:
        """Pairs of words that often follow a good result of the tool, and seldom anything else."""
        counts = Counter(phrase for reply in tally.replies for phrase in reply)
        least = max(ENOUGH, OFTEN * len(tally.replies))
        return {
            phrase for phrase, count in counts.items() if count >= max(least, MOSTLY * self._phrases[phrase])
        }


def _usual_openings(counts: Counter[str]) -> list[str]:
    usual = _shares(counts, counts.total(), OFTEN)
    return sorted(usual) if counts.total() >= ENOUGH_FOR_ORDER and sum(usual.values()) >= MOSTLY else []


def _shares(counts: Counter[str], total: int, at_least: float) -> dict[str, float]:
    return {key: round(count / total, 3) for key, count in counts.items() if count >= at_least * total}


def _commonest(counts: Counter[str], limit: int) -> list[str]:
    return [key for key, _ in counts.most_common(limit)]


def _median(values: Iterable[int]) -> int:
    return median_low(list(values) or [0])


def _shape(text: str) -> str:
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError:
        return "text" if text.strip() else "nothing"
    if isinstance(value, dict) and (keys := [key for key in value if re.fullmatch(r"[A-Za-z_]{1,30}", key)]):
        return f"a JSON object with {', '.join(keys[:6])}"
    return f"a JSON {json_type(value)}"
