"""Matches grouped by what their turns share: a tool's error, a tool, or words."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.models.question_focus import Focus
from engine.search.ranking import Hit, selection
from engine.text.display import shorten
from engine.text.transcript import SPEAKERS
from engine.text.words import keywords
from engine.traits.errors import error_template
from store import search_facts
from store.database import Database
from store.search_facts import ShownTurn

MOST_GROUPS = 6
MOST_GROUPED = 5_000
TURN_CHARS = 400
SMALLEST_SHARE = 0.04
NEARLY_ALL = 0.85
ERROR, TOOL, PHRASE, WORD = 2.0, 1.6, 1.3, 1.0  # how much each kind of label says

Label = tuple[str, float]


@dataclass(frozen=True)
class Group:
    name: str
    trajectories: list[int]


def group_matches(db: Database, question: str, matches: Sequence[Hit]) -> list[Group]:
    """Largest first, each match in one group. Empty where they share nothing."""
    focus = Focus.of(question)
    labels: dict[int, set[Label]] = {hit.trajectory: set() for hit in matches[:MOST_GROUPED]}
    for turn in search_facts.shown_turns(db, selection(matches[:MOST_GROUPED]), TURN_CHARS):
        labels[turn.trajectory].update(_labels(turn, focus))
    smallest = max(2, SMALLEST_SHARE * len(labels))
    spread = Counter(label for held in labels.values() for label in held)
    everywhere = {label for label, count in spread.items() if count > NEARLY_ALL * len(labels)}
    groups = _split({key: held - everywhere for key, held in labels.items()}, smallest) or _split(
        labels, smallest
    )
    grouped = {key for group in groups for key in group.trajectories}
    others = [hit.trajectory for hit in matches if hit.trajectory not in grouped]
    return [*groups, Group("Others", others)] if groups and others else groups


def _split(labels: dict[int, set[Label]], smallest: float) -> list[Group]:
    groups: list[Group] = []
    while len(groups) < MOST_GROUPS:
        spread = Counter(label for held in labels.values() for label in held)
        common = [label for label, count in spread.items() if count >= smallest]
        if not common:
            break
        best = max(common, key=lambda label: (spread[label] * label[1], label))
        groups.append(Group(best[0], [key for key, held in labels.items() if best in held]))
        labels = {key: held for key, held in labels.items() if best not in held}
    return sorted(groups, key=lambda group: -len(group.trajectories))


def _labels(turn: ShownTurn, focus: Focus) -> Iterator[Label]:
    """The question's own words are left out: that matches hold them says nothing new."""
    for tool in turn.tools:
        yield (f"{tool} fails" if turn.failed else f"Calls {tool}"), TOOL
        if turn.failed:
            yield f"{tool}: {shorten(error_template(turn.text), 60)}", ERROR
    if turn.role in ("human", "ai"):
        lowered = turn.text.lower()
        said = [word for word in keywords(lowered) if not word.startswith(focus.stems)]
        phrases = (phrase for pair in itertools.pairwise(said) if (phrase := " ".join(pair)) in lowered)
        yield from ((f"{SPEAKERS[turn.role]} says “{phrase}”", PHRASE) for phrase in phrases)
        yield from ((f"{SPEAKERS[turn.role]} says “{word}”", WORD) for word in said)
