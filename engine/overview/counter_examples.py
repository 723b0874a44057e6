"""Keeping out of an issue what a person removed from it, and later findings that are near copies of that."""

from collections.abc import Sequence

from engine.overview.preferences import Preference
from engine.text.similarity import overlap
from engine.text.words import unjoined, words
from store import evidence
from store.database import Database
from store.records.finding import Finding

NEAR_COPY = 0.7
KEPT_SAMPLE = 200

Place = tuple[int, str | None]  # a trajectory and a signature


def counter_examples(db: Database, preference: Preference, findings: Sequence[Finding]) -> set[Place]:
    """A near copy must be more like a removed conversation than like any that the person left in place."""
    removed, kept = evidence.around_removal(db, preference.id, preference.action.made_at)
    signatures = {signature for _, signature in removed}
    later = {
        (f.trajectory, f.signature): f.turns
        for f in findings
        if f.signature in signatures and (f.trajectory, f.signature) not in kept
    }
    if not later.keys() - removed.keys():
        return set(removed)
    kept = dict([item for item in kept.items() if item[0][1] in signatures][-KEPT_SAMPLE:])
    places = later | kept | removed
    texts = evidence.opening_texts(db, [(trajectory, turns[:2]) for (trajectory, _), turns in places.items()])
    said = {place: set(words(unjoined(text))) for place, text in zip(places, texts, strict=True)}

    def is_near_copy(place: Place) -> bool:
        near = max(overlap(said[place], said[other]) for other in removed)
        return near >= NEAR_COPY and all(overlap(said[place], said[other]) < near for other in kept)

    return {*removed, *filter(is_near_copy, later)}
