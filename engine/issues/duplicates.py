"""Pairs of issues that are probably one, for a person to merge."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from engine.text.display import conversations
from engine.text.similarity import overlap
from engine.text.words import tokens
from store import evidence
from store.database import Database
from store.records.issue import BoardRow, Issue

SHARED_EVIDENCE = 0.5
SHARED_WORDS = 0.75


@dataclass
class Duplicate:
    issue: Issue
    into: Issue  # the one with more evidence
    reason: str


def likely_duplicates(db: Database, rows: Sequence[BoardRow]) -> list[Duplicate]:
    overlaps = evidence.overlaps(db)
    active = sorted(
        (row for row in rows if row.issue.status != "closed"), key=lambda r: (-r.count, r.issue.id)
    )
    names = {row.issue.id: set(tokens(row.issue.name)) for row in active}
    found = []
    for large, small in itertools.combinations(active, 2):
        ids = large.issue.id, small.issue.id
        shared = overlaps.get((min(ids), max(ids)), 0)
        if shared and shared >= SHARED_EVIDENCE * small.count and (shared > 1 or large.count == 1):
            reason = f"They point at the same turns in {conversations(shared)}."
        elif not _same_kind(large.issue, small.issue):
            continue
        elif overlap(names[ids[0]], names[ids[1]]) >= SHARED_WORDS:
            reason = "They have the same category and nearly the same name."
        else:
            continue
        found.append(Duplicate(small.issue, large.issue, reason))
    return found


def _same_kind(first: Issue, second: Issue) -> bool:
    tools = [{cause.tool for cause in issue.causes if cause.tool} for issue in (first, second)]
    return first.category == second.category and (not all(tools) or bool(tools[0] & tools[1]))
