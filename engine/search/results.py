"""What a search has found so far. The search adds to it on its thread while a page reads it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from engine.judges.interface import Verdict
from store.records.search import Search


@dataclass(frozen=True)
class Counts:
    candidates: int
    read: int
    reused: int  # of those read, the ones that an earlier search had read
    unsure: int
    not_judged: int

    @property
    def unread(self) -> int:
        return self.candidates - self.read - self.not_judged

    def __str__(self) -> str:
        earlier = f" ({self.reused:,} earlier)" if self.reused else ""
        return (
            f"{self.read:,} of {self.candidates:,} read{earlier}, "
            f"{self.unsure:,} unsure, {self.not_judged:,} not judged"
        )


@dataclass
class Results:
    search: Search
    candidates: list[int]  # keys of what the filters let through, newest first
    revision: int  # of the project, when they were chosen
    verdicts: dict[int, Verdict] = field(default_factory=dict)
    reused: int = 0
    read_closely: int | None = None  # the local judge scores everything, but reads only a short list
    missed: float | None = None  # where a quick search stopped early: how many matches it expects are unread

    def add(self, verdicts: Iterable[Verdict]) -> None:
        self.verdicts.update({verdict.trajectory: verdict for verdict in verdicts})

    @property
    def pending(self) -> list[int]:
        """Those with no verdict yet, or whose judging failed."""
        known = self.verdicts
        return [key for key in self.candidates if key not in known or known[key].outcome == "not_judged"]

    @property
    def counts(self) -> Counts:
        outcomes = Counter(verdict.outcome for verdict in list(self.verdicts.values()))
        judged = outcomes.total() - outcomes["not_judged"]
        read = judged if self.read_closely is None else min(self.read_closely, judged)
        return Counts(len(self.candidates), read, self.reused, outcomes["unsure"], outcomes["not_judged"])

    @property
    def shortfall(self) -> str:
        """What was not read, and what that may have cost. Empty where everything was."""
        counts = self.counts
        if not counts.unread:
            return ""
        if self.read_closely is not None:
            return (
                f"The local judge ranked all {counts.candidates:,} conversations, "
                f"and read a short list of {counts.read:,} closely."
            )
        if self.missed is None:
            return f"{counts.unread:,} of {counts.candidates:,} conversations have not been read."
        missed = "less than one match is" if self.missed < 1 else f"about {self.missed:,.0f} more matches are"
        return f"The quick search left {counts.unread:,} conversations unread. It estimates that {missed} among them."
