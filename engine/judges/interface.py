"""The one interface of the local, Claude and System One judges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from store.records.trajectory import Trajectory
from store.vocabulary import JudgeName

Outcome = Literal["match", "no", "unsure", "not_judged"]


@dataclass
class Verdict:
    """Unknown is not no: a refusal, time-out or cut-off reply is `not_judged`, and `reason` says which."""

    trajectory: int
    outcome: Outcome
    score: float  # from 0 to 1: how likely it is that the question describes this trajectory
    turns: list[int] = field(default_factory=list)  # keys of the turns that show it, best first
    reason: str = ""


class Judge(Protocol):
    name: JudgeName

    @property
    def identity(self) -> str:
        """Changes with the model or method, so that stored verdicts are not reused across them."""

    def read(self, question: str, trajectories: Sequence[Trajectory]) -> list[Verdict]:
        """One verdict each, in order. The trajectories need not be stored."""

    def scan(self, question: str, keys: Sequence[int]) -> Iterator[list[Verdict]]:
        """Verdicts on stored trajectories, likeliest first, as they come. A later one replaces an earlier."""
