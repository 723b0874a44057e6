"""Applying the investigator's rulings to findings and proposals, in this run and every later one."""

import re
from collections.abc import Mapping, Sequence

from engine.text.similarity import overlap
from engine.text.transcript import turn_text
from engine.text.words import words
from store import rulings, trajectories
from store.database import Database
from store.records.finding import Finding, Proposal
from store.records.run import Ruling

PART = " ⊃ "
EXEMPLARS = 100
COMPARED_CHARS = 1_000


def part_signature(signature: str, number: int) -> str:
    return f"{signature}{PART}{number}"


def own_signature(signature: str) -> str:
    """The signature that a finding had before a split."""
    return re.sub(rf"{PART}\d+$", "", signature)


def place_findings(db: Database, findings: Sequence[Finding]) -> list[Finding]:
    """Without those that were dismissed, and with those of a split group under their part's signature."""
    placed = rulings.placements(db)
    for signature in {found_as for (_, found_as), part in placed.items() if part}:
        group = {finding.trajectory: finding for finding in findings if finding.signature == signature}
        parts = {key: part for key in group if (part := placed.get((key, signature)))}
        if parts and (new := [key for key in group if (key, signature) not in placed]):
            nearest = {(key, signature): part for key, part in _nearest_parts(db, group, parts, new).items()}
            rulings.place(db, nearest)
            placed |= nearest
    return [
        finding if part == finding.signature else finding.model_copy(update={"signature": part})
        for finding in findings
        if (part := placed.get((finding.trajectory, finding.signature), finding.signature))
    ]


def apply_rulings(db: Database, proposals: Sequence[Proposal]) -> list[Proposal]:
    known = rulings.by_signature(db)
    return [_ruled(p, known[p.signature]) if p.signature in known else p for p in proposals]


def _ruled(proposal: Proposal, ruling: Ruling) -> Proposal:
    if ruling.conclusion is None:  # it raises no issue; one that is on the board stays for a person to close
        return proposal.model_copy(update={"one_off": True})
    return proposal.model_copy(
        update=ruling.conclusion.model_dump()
        | {
            "description": f"{ruling.conclusion.description}\n\n{proposal.description}",
            "rule": None if ruling.split else proposal.rule,
        }
    )


def _nearest_parts(
    db: Database, group: Mapping[int, Finding], parts: Mapping[int, str], new: Sequence[int]
) -> dict[int, str]:
    """Each new conversation joins the part of the one whose request and suspect turns read most like its own."""
    exemplars = [
        key for part in set(parts.values()) for key in [k for k in parts if parts[k] == part][:EXEMPLARS]
    ]
    said = {}
    for batch in trajectories.batches(db, [*sorted(exemplars), *new]):
        for trajectory in batch:
            finding = group[trajectory.key]
            texts = [turn_text(trajectory.turns[at]) for at in trajectory.positions(finding.turns)]
            text = " ".join(part[:COMPARED_CHARS] for part in [trajectory.request, finding.reason, *texts])
            said[trajectory.key] = set(words(text))
    known = [key for key in sorted(exemplars) if key in said]
    return {
        key: parts[max(known, key=lambda other: overlap(said[key], said[other]))]
        for key in new
        if known and key in said
    }
