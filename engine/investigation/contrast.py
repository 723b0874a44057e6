"""A group of conversations against the rest: what sets it apart."""

from collections import Counter
from collections.abc import Collection

from engine.text.personal_data import mask
from store import profile as stored_profile
from store import trajectories
from store.database import Database
from store.profile import Circumstances
from store.records.profile import AgentProfile

HEALTHY_SAMPLE = 1_000
LEAST_CASES = 4
LEAST_HEALTHY = 20
SHARED_BY = 0.7  # of the group
GAP = 0.45  # between its share of the group and of the healthy
TRAITS_TOLD = 2


class Baseline:
    def __init__(self, db: Database, profile: AgentProfile, suspects: Collection[int]) -> None:
        self.profile = profile
        self.conversations = trajectories.count(db)
        healthy = [key for key in stored_profile.sample(db, HEALTHY_SAMPLE, 0) if key not in suspects]
        known = stored_profile.circumstances(db, [*suspects, *healthy])
        self._traits = {key: _traits(found) for key, found in known.items()}
        self._healthy = [self._traits[key] for key in healthy if key in self._traits]
        self._known_shares: dict[str | None, dict[str, float]] = {}

    def contrasts(self, keys: Collection[int], tool: str | None) -> list[str]:
        if len(keys) < LEAST_CASES or len(self._healthy) < LEAST_HEALTHY:
            return []
        counts = Counter(trait for key in keys for trait in self._traits.get(key, ()))
        usual = self._shares(None)
        # What goes with the tool anyway, such as the look-up before it, sets nothing apart.
        with_tool = self._shares(tool) if counts.pop(_calls(tool), 0) == len(keys) else {}
        shares = [
            (n / len(keys), usual.get(trait, 0), trait)
            for trait, n in counts.items()
            if with_tool.get(trait, 0) < SHARED_BY
        ]
        shares.sort(key=lambda entry: (entry[1] - entry[0], entry[2]))
        return [
            f"{share:.0%} of the conversations with this finding {mask(trait)}, against {usual:.0%} of those with none."
            for share, usual, trait in shares
            if share >= SHARED_BY and share - usual >= GAP
        ][:TRAITS_TOLD]

    def _shares(self, tool: str | None) -> dict[str, float]:
        """Of each trait, among the healthy conversations that call the tool, or among all of them."""
        if tool not in self._known_shares:
            peers = [traits for traits in self._healthy if not tool or _calls(tool) in traits]
            counts = Counter(trait for traits in peers for trait in traits)
            self._known_shares[tool] = {trait: count / len(peers) for trait, count in counts.items()}
        return self._known_shares[tool]


def _traits(found: Circumstances) -> set[str]:
    settings = {name: value for name, value in found.metadata.items() if isinstance(value, str | int)}
    return {
        *(f"use the model {model}" for model in found.models),
        *map(_calls, found.tools),
        *(f"have the tag {tag}" for tag in found.tags),
        *(
            f"have {name} = {value}"
            for name, value in settings.items()
            if len(str(value)) <= 60 and value not in found.models
        ),
    }


def _calls(tool: str | None) -> str:
    return f"call {tool}"
