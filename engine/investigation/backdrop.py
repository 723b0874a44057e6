"""A group of conversations against the rest: how often, since when, and what sets it apart."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime, timedelta

from engine.privacy import mask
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
QUIET_SPELL = timedelta(days=3)


class Backdrop:
    def __init__(self, db: Database, profile: AgentProfile, suspects: Collection[int]) -> None:
        self.profile = profile
        self.conversations = trajectories.count(db)
        self._first_start = stored_profile.first_start(db)
        healthy = [key for key in stored_profile.sample(db, HEALTHY_SAMPLE, 0) if key not in suspects]
        known = stored_profile.circumstances(db, [*suspects, *healthy])
        self._starts = {key: found.started_at for key, found in known.items() if found.started_at}
        self._traits = {key: _traits(found) for key, found in known.items()}
        self._healthy = Counter(trait for key in healthy for trait in self._traits.get(key, ()))
        self._healthy_count = len(healthy)

    def describe(self, keys: Collection[int], tool: str | None) -> str:
        return " ".join(
            filter(None, [self._how_often(keys, tool), self._when(keys), *self._contrasts(keys, tool)])
        )

    def _how_often(self, keys: Collection[int], tool: str | None) -> str:
        total = max(self.conversations, len(keys))
        told = f"Seen in {len(keys):,} of {total:,} conversations ({_percent(len(keys) / total)})"
        users = self.profile.tools[tool].conversations if tool in self.profile.tools else 0
        if len(keys) <= users < total and all(_calls(tool) in self._traits.get(key, ()) for key in keys):
            told += f", and in {_percent(len(keys) / users)} of the {users:,} that call {tool}"
        return f"{told}."

    def _when(self, keys: Collection[int]) -> str:
        starts = sorted(self._starts[key] for key in keys if key in self._starts)
        if not starts or not self._first_start:
            return ""
        first, last = starts[0], starts[-1]
        told = f"First seen on {_day(first)}"
        if first.date() != last.date():
            told += f", last on {_day(last)}"
        usual_gap = (last - first) / len(starts)
        if len(starts) >= LEAST_CASES and first - self._first_start > max(QUIET_SPELL, 5 * usual_gap):
            told += f"; the traces from {_day(self._first_start)} until then do not show it"
        return f"{told}."

    def _contrasts(self, keys: Collection[int], tool: str | None) -> list[str]:
        if len(keys) < LEAST_CASES or self._healthy_count < LEAST_HEALTHY:
            return []
        counts = Counter(
            trait for key in keys for trait in self._traits.get(key, ()) if trait != _calls(tool)
        )
        shares = [
            (n / len(keys), self._healthy[trait] / self._healthy_count, trait) for trait, n in counts.items()
        ]
        shares.sort(key=lambda entry: (entry[1] - entry[0], entry[2]))
        return [
            f"{share:.0%} of them {mask(trait)}, against {usual:.0%} of conversations with no finding."
            for share, usual, trait in shares
            if share >= SHARED_BY and share - usual >= GAP
        ][:TRAITS_TOLD]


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


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.1 else f"{share:.1%}" if share >= 0.001 else "under 0.1%"


def _day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y}"
