"""Rules: a detector, narrowed by its parameters to one cause. A parameter that is left out matches anything."""

from collections.abc import Sequence

from engine.runtime.jobs import Progress
from engine.screening.detection import detect, one_per_cause
from engine.screening.detector import Detector, Parameter
from engine.screening.profile import load_profile
from engine.screening.registry import DETECTORS
from engine.screening.topics import Topics
from store.database import Database
from store.errors import TracesiftError
from store.records.finding import Finding, Rule
from store.records.profile import AgentProfile
from store.records.trajectory import Trajectory
from store.trajectories import BATCH_TRAJECTORIES


def apply_rule(
    db: Database,
    rule: Rule,
    trajectories: Sequence[Trajectory],
    profile: AgentProfile | None = None,
    progress: Progress | None = None,
) -> list[Finding]:
    """The rule's findings in those trajectories, which need not be stored. Nothing is written."""
    detector, profile = detector_of(rule), profile or load_profile(db)
    hits = []
    for start in range(0, len(trajectories), BATCH_TRAJECTORIES):
        found = detect([detector], trajectories[start : start + BATCH_TRAJECTORIES], profile)
        if "topic" in rule.parameters and any(found):
            topics = Topics(db, detector, profile, progress or Progress())
            topics.place([finding for findings in found for finding in findings], learn=False)
        hits += [
            finding
            for findings in found
            for finding in one_per_cause(findings)
            if all(
                parameter.matches(value, finding.details["cause"][parameter.name])
                for parameter, value in _asked(rule)
            )
        ]
    return hits


def describe_rule(rule: Rule) -> str:
    detector = detector_of(rule)
    conditions = " and ".join(parameter.condition.format(value) for parameter, value in _asked(rule) if value)
    where = f", where {conditions}" if conditions else ""
    return f"Fails on {detector.looks_for}{where}. Covers {detector.languages}."


def detector_of(rule: Rule) -> Detector:
    """Refuses a rule that could never match."""
    if not (detector := DETECTORS.get(rule.detector)):
        raise TracesiftError(f"There is no detector {rule.detector!r}. Choose from: {', '.join(DETECTORS)}.")
    names = [parameter.name for parameter in detector.parameters]
    for name, value in rule.parameters.items():
        if name not in names:
            known = ", ".join(names)
            raise TracesiftError(f"The detector {detector.name} has no parameter {name!r}. It has: {known}.")
        if not isinstance(value, str):
            raise TracesiftError(f"The parameter {name} of a rule must be text.")
    return detector


def _asked(rule: Rule) -> list[tuple[Parameter, str]]:
    parameters = DETECTORS[rule.detector].parameters
    return [(each, rule.parameters[each.name]) for each in parameters if each.name in rule.parameters]
