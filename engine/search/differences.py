"""How the matches differ from the conversations that did not match."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from engine.search.ranking import Hit
from engine.text.display import shorten
from store import search_facts
from store.database import Database
from store.search_facts import Trait

FEWEST = 3
SMALLEST_GAP = 0.15
LEAST_Z = 3.0  # many traits are compared, so the usual 2 would let chance through
SMALLEST_RATIO = 1.4
FEWEST_FOR_MEDIANS = 8
MOST_TRAITS = 5
WORDING = {
    "tool": "Call {}",
    "model": "Use {}",
    "tag": "Are tagged {}",
    "metadata": "Have {}",
    "error": "Have a failed turn",
    "feedback": "Got negative feedback",
}


@dataclass(frozen=True)
class Difference:
    what: str
    matches: str
    rest: str

    def __str__(self) -> str:
        return f"{self.what}: {self.matches}, against {self.rest} for the rest"


def differences(db: Database, hits: Sequence[Hit]) -> list[Difference]:
    """The clearest first. Empty where either side is too small to tell."""
    matches = [hit.trajectory for hit in hits if hit.outcome == "match"]
    rest = [hit.trajectory for hit in hits if hit.outcome in ("no", "unread")]
    if min(len(matches), len(rest)) < FEWEST:
        return []
    return _in_traits(db, matches, rest) + _in_size(db, matches, rest)


def _in_traits(db: Database, matches: list[int], rest: list[int]) -> list[Difference]:
    def shares(trait: Trait) -> tuple[float, float]:
        return trait.among_matches / len(matches), trait.among_rest / len(rest)

    def strength(trait: Trait) -> float:
        ours, theirs = shares(trait)
        if abs(ours - theirs) < SMALLEST_GAP:
            return 0.0
        pooled = (trait.among_matches + trait.among_rest) / (len(matches) + len(rest))
        return abs(ours - theirs) / math.sqrt(pooled * (1 - pooled) * (1 / len(matches) + 1 / len(rest)))

    traits = sorted(search_facts.traits(db, matches, rest, FEWEST), key=strength, reverse=True)
    return [
        Difference(WORDING[trait.kind].format(shorten(trait.name, 60)), *(f"{s:.0%}" for s in shares(trait)))
        for trait in traits[:MOST_TRAITS]
        if strength(trait) >= LEAST_Z
    ]


def _in_size(db: Database, matches: list[int], rest: list[int]) -> list[Difference]:
    if min(len(matches), len(rest)) < FEWEST_FOR_MEDIANS:
        return []
    measures = (("Median length", "{:,.0f} turns", 1), ("Median latency", "{:,.1f} s", 1_000))
    sides = zip(measures, search_facts.medians(db, matches), search_facts.medians(db, rest), strict=True)
    return [
        Difference(what, form.format(ours / unit), form.format(theirs / unit))
        for (what, form, unit), ours, theirs in sides
        if ours and theirs and max(ours / theirs, theirs / ours) >= SMALLEST_RATIO
    ]
