"""Rules: a detector, narrowed by its parameters to one cause. A parameter that is left out matches anything."""

import logging
from collections.abc import Sequence

from engine.screening.detection import DETECTORS, detect, one_per_cause
from engine.screening.detector import Detector
from engine.screening.profile import load_profile
from engine.screening.topics import Topics
from store.database import Database
from store.errors import TracesiftError
from store.records.finding import Finding, Rule
from store.records.trajectory import Trajectory
from store.trajectories import BATCH_TRAJECTORIES

_CONDITIONS = {
    "tool": "the tool is {}",
    "with": "it alternates with {}",
    "fault": "the failure is of the kind “{}”",
    "argument": "the argument is {}",
    "error": "the error is like “{}”",
    "action": "the action is “{}”",
    "how": "the reply is {}",
    "place": "it is in the {}",
    "kind": "it is a {}",
    "topic": "the request is on this issue's topic",
    "deed": "the agent then {} something",
    "gap": "the gap is “{}”",
}


def apply_rule(db: Database, rule: Rule, trajectories: Sequence[Trajectory]) -> list[Finding]:
    """The rule's findings in those trajectories, which need not be stored. Nothing is written."""
    detector, profile = detector_of(rule), load_profile(db)
    hits = []
    for start in range(0, len(trajectories), BATCH_TRAJECTORIES):
        found = detect([detector], trajectories[start : start + BATCH_TRAJECTORIES], profile)
        if "topic" in rule.parameters and any(found):
            topics = Topics(db, detector.name, profile, logging.getLogger(__name__).warning)
            topics.place([finding for findings in found for finding in findings], learn=False)
        hits += [
            finding
            for findings in found
            for finding in one_per_cause(findings)
            if rule.parameters.items() <= finding.details["cause"].items()
        ]
    return hits


def describe_rule(rule: Rule) -> str:
    detector = detector_of(rule)
    conditions = " and ".join(
        _CONDITIONS[name].format(value) for name, value in rule.parameters.items() if value
    )
    where = f", where {conditions}" if conditions else ""
    return f"Fails on {detector.looks_for}{where}. Covers {detector.languages}."


def detector_of(rule: Rule) -> Detector:
    """Refuses a rule that could never match."""
    if not (detector := DETECTORS.get(rule.detector)):
        raise TracesiftError(f"There is no detector {rule.detector!r}. Choose from: {', '.join(DETECTORS)}.")
    for name, value in rule.parameters.items():
        if name not in detector.parameters:
            known = ", ".join(detector.parameters)
            raise TracesiftError(f"The detector {detector.name} has no parameter {name!r}. It has: {known}.")
        if not isinstance(value, str):
            raise TracesiftError(f"The parameter {name} of a rule must be text.")
    return detector
