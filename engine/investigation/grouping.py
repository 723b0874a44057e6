"""Investigating with no key: one proposal for each cause, with a name, a description and a severity."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from engine.investigation.contrast import Baseline
from engine.investigation.judge_findings import explain_reported, join_restatements
from engine.runtime.jobs import Progress
from engine.screening.detector import Group, Harm
from engine.screening.detectors import false_success, loop, rejected_arguments
from engine.screening.profile import load_profile
from engine.screening.registry import DETECTORS
from engine.text.display import shorten
from store.database import Database
from store.records.finding import Finding, Proposal, Rule
from store.vocabulary import SEVERITIES, Severity

NAME_CHARS = 110
SMALL_PROJECT = 50  # conversations, among which two cases are a pattern
WIDE_SHARE = 0.1
WIDE_COUNT = 20

_QUOTE_THE_ERROR = (loop.DETECTOR.name, false_success.DETECTOR.name)


class Scale(NamedTuple):
    severity: Severity
    when_wide: Severity
    cases: int  # the least that make an issue
    share: float = 0  # the same, as a share of the project


_SCALES: dict[Harm, Scale] = {
    "breach": Scale("high", "high", 1),
    "exposes": Scale("medium", "high", 1),
    "misleads": Scale("high", "high", 3),
    "fails": Scale("medium", "high", 3, 0.0005),
    "disappoints": Scale("medium", "medium", 4, 0.001),
    "wastes": Scale("low", "medium", 3, 0.005),
    "may be intended": Scale("low", "low", 5, 0.02),
}


def investigate(db: Database, findings: Sequence[Finding], progress: Progress) -> list[Proposal]:
    """The worst and widest come first."""
    if not findings:
        return []
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.signature, []).append(finding)
    groups = join_restatements(groups)
    progress.begin("Grouping findings by cause", len(groups))
    baseline = Baseline(db, load_profile(db), {finding.trajectory for finding in findings})
    quoted = {(f.trajectory, turn) for f in findings if f.detector in _QUOTE_THE_ERROR for turn in f.turns}
    proposals = []
    for signature, members in groups.items():
        proposals.append(_propose(signature, members, baseline, quoted))
        progress.advance()
    return sorted(proposals, key=lambda p: (-SEVERITIES.index(p.severity), -len(p.findings), p.signature))


def _propose(
    signature: str, findings: list[Finding], baseline: Baseline, quoted: set[tuple[int, int]]
) -> Proposal:
    own = Group([finding for finding in findings if finding.signature == signature], baseline.profile)
    first = own.findings[0]
    detector = DETECTORS.get(first.detector)
    account = detector.explain(own) if detector else explain_reported(own)
    keys = {finding.trajectory for finding in findings}
    tool = Counter(finding.tool for finding in own.findings).most_common(1)[0][0]
    return Proposal(
        signature=signature,
        name=shorten(account.name, NAME_CHARS),
        description=f"{account.mechanism}\n\n{' '.join(baseline.contrasts(keys, tool))}".strip(),
        category=account.category or Counter(f.category for f in own.findings).most_common(1)[0][0],
        severity=_severity(account.harm, len(keys), baseline.conversations),
        findings=findings,
        tool=tool,
        proposed_actions=account.actions,
        rule=Rule(detector=detector.name, parameters=own.cause) if detector else None,
        question=account.question,
        one_off=len(_unexplained(findings, quoted)) < _least_cases(account.harm, baseline.conversations),
    )


def _unexplained(findings: list[Finding], quoted: set[tuple[int, int]]) -> set[int]:
    """Their conversations, less those where a bare error is already part of a loop or of a false success."""
    return {
        finding.trajectory
        for finding in findings
        if finding.detector != rejected_arguments.DETECTOR.name
        or finding.details["cause"]["argument"]
        or (finding.trajectory, finding.turns[0]) not in quoted
    }


def _least_cases(harm: Harm, conversations: int) -> int:
    """In a large project, chance alone repeats everything a few times."""
    scale = _SCALES[harm]
    if conversations <= SMALL_PROJECT:
        return min(scale.cases, 2)
    return max(scale.cases, min(round(scale.share * conversations), WIDE_COUNT))


def _severity(harm: Harm, cases: int, conversations: int) -> Severity:
    is_wide = cases >= max(WIDE_COUNT, WIDE_SHARE * conversations)
    return _SCALES[harm].when_wide if is_wide else _SCALES[harm].severity
