"""What the Claude and System One judges share: excerpts, the second pass, and reading in parallel."""

import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from engine.judges.interface import Outcome, Verdict
from engine.judges.order import likeliest_first
from engine.models.excerpt import Excerpt, excerpt, likeliest_turns
from engine.models.hosted import pricing
from engine.models.hosted.gateway import Gateway
from engine.models.hosted.keys import SERVICE_NAMES
from engine.runtime.jobs import Progress
from store import search_facts, settings, verdicts
from store.database import Database
from store.records.trajectory import Trajectory
from store.vocabulary import JudgeName

FIRST_PASS_TOKENS = 2_500
SECOND_PASS_TOKENS = 16_000
MOST_TURNS = 5
UNSTORED = 0  # no trajectory has this key, so the call log keeps none of the text


@dataclass
class Reading:
    question: str
    trajectory: Trajectory
    place: int  # in the order given
    stored: bool
    tokens: int = FIRST_PASS_TOKENS

    @cached_property
    def excerpt(self) -> Excerpt:
        return excerpt(self.trajectory, self.tokens, self.question)

    @property
    def quoted(self) -> list[int]:
        return [self.trajectory.key if self.stored else UNSTORED]

    def verdict(self, outcome: Outcome, score: float, cited: Iterable[int], reason: str = "") -> Verdict:
        """Only turns that the model was shown can be cited. A match that cites none gets the likeliest."""
        positions = [at for at in dict.fromkeys(cited) if at in self.excerpt.shown][:MOST_TURNS]
        if outcome == "no":
            positions = []
        elif not positions:
            positions = likeliest_turns(self.trajectory, self.question, 2)
        turns = [self.trajectory.turns[position].key for position in positions]
        return Verdict(self.trajectory.key, outcome, score, turns, reason)


class HostedJudge(ABC):
    """Making one sends nothing and needs no key; reading does."""

    name: JudgeName
    identity: str
    model: str
    overhead_tokens: int  # per request, beside the excerpt
    reply_tokens: int

    def __init__(
        self, db: Database, progress: Progress, purpose: str = "search", run: int | None = None
    ) -> None:
        self.db = db
        self.progress = progress
        self.purpose = purpose
        self.run = run
        self.settings = settings.load(db)
        self._gateway: Gateway[Any] | None = None

    @abstractmethod
    def new_gateway(self) -> Gateway[Any]: ...

    @abstractmethod
    def request(self, reading: Reading) -> Any:
        """The gateway's request, with the reading as its context."""

    @abstractmethod
    def interpret(self, reading: Reading, value: Any) -> Verdict: ...

    def connect(self) -> Gateway[Any]:
        self._gateway = self._gateway or self.new_gateway()
        return self._gateway

    def estimate(self, keys: Sequence[int]) -> pricing.Estimate:
        """Of one pass over those trajectories."""
        chars = search_facts.chars_within(self.db, keys, int(FIRST_PASS_TOKENS * pricing.BYTES_PER_TOKEN))
        tokens = math.ceil(chars / pricing.BYTES_PER_TOKEN) + len(keys) * self.overhead_tokens
        return pricing.estimate(self.model, len(keys), tokens, len(keys) * self.reply_tokens)

    def read(self, question: str, trajectories: Sequence[Trajectory]) -> list[Verdict]:
        digests = verdicts.digests(self.db, [trajectory.key for trajectory in trajectories])
        readings = (
            Reading(question, trajectory, place, digests.get(trajectory.key) == trajectory.digest)
            for place, trajectory in enumerate(trajectories)
        )
        placed = {reading.place: verdict for group in self._judge(readings) for reading, verdict in group}
        return [placed[place] for place in range(len(trajectories))]

    def scan(self, question: str, keys: Sequence[int]) -> Iterator[list[Verdict]]:
        self.begin(len(keys))
        yield from self.stream(question, likeliest_first(self.db, question, keys))

    def begin(self, total: int) -> None:
        self.progress.begin(f"Reading with {SERVICE_NAMES[self.name]}", total)

    def stream(self, question: str, stored: Iterable[Trajectory]) -> Iterator[list[Verdict]]:
        """One final verdict each, as they come. Trajectories are drawn only a little ahead of the replies."""
        readings = (Reading(question, trajectory, place, True) for place, trajectory in enumerate(stored))
        with closing(self._judge(readings)) as groups:
            for group in groups:
                self.progress.done += len(group)  # not `advance`: after Stop, paid replies are still to come
                yield [verdict for _, verdict in group]

    def _judge(self, unread: Iterator[Reading]) -> Generator[list[tuple[Reading, Verdict]], None, None]:
        again: deque[Reading] = deque()

        def requests() -> Iterator[Any]:
            while reading := again.popleft() if again else next(unread, None):
                yield self.request(reading)

        while True:
            with closing(self.connect().ask_in_groups(requests())) as groups:
                for group in groups:
                    judged = []
                    for request, reply in group:
                        reading: Reading = request.context
                        if reply.failure:
                            verdict = Verdict(reading.trajectory.key, "not_judged", 0.0, reason=reply.failure)
                        else:
                            verdict = self.interpret(reading, reply.value)
                        if verdict.outcome == "unsure" and (second := _second_pass(reading)):
                            again.append(second)
                        else:
                            judged.append((reading, verdict))
                    if judged:
                        yield judged
            if not again:
                return


def _second_pass(first: Reading) -> Reading | None:
    if first.excerpt.complete or first.tokens == SECOND_PASS_TOKENS:
        return None
    return Reading(first.question, first.trajectory, first.place, first.stored, SECOND_PASS_TOKENS)
