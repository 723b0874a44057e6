"""Screening with no key: run every detector over trajectories, and store what they find."""

from collections.abc import Sequence
from functools import partial

from engine.runtime.jobs import Progress
from engine.runtime.versions import NO_MODEL
from engine.runtime.workers import spread
from engine.screening.detection import detect, one_per_cause
from engine.screening.detector import TOPIC
from engine.screening.profile import refresh_profile
from engine.screening.registry import DETECTORS
from engine.screening.staleness import current_method, regroupable
from engine.screening.topics import Topics
from store import findings as stored_findings
from store import readings, trajectories
from store import topics as stored_topics
from store.database import Database
from store.records.finding import Finding
from store.records.profile import AgentProfile
from store.records.trajectory import Trajectory


def screen(
    db: Database, keys: Sequence[int], progress: Progress, names: Sequence[str] = tuple(DETECTORS)
) -> None:
    """Replace those detectors' findings of those trajectories, a batch per transaction."""
    if not keys:
        return
    profile, method = refresh_profile(db, progress), current_method()
    running = [name for name in DETECTORS if name in names]
    progress.begin("Running the detectors", len(keys))
    for revisions, found in spread(
        partial(_detected, running, profile), trajectories.batches(db, keys, parts=2)
    ):
        placed = []
        for detector in DETECTORS.values():
            own = [finding for findings in found for finding in findings if finding.detector == detector.name]
            if own and TOPIC in detector.parameters:
                placed.append(Topics(db, detector, profile, progress))
                placed[-1].place(own, learn=True)
        with db.transaction():
            for topics in placed:
                stored_topics.save(db, topics.detector.name, topics.changed)
            merged = [finding for findings in found for finding in one_per_cause(findings)]
            stored_findings.replace(db, names, list(revisions), merged)
            if len(running) == len(DETECTORS):
                readings.mark_read(db, readings.DETECTORS, method, revisions)
            else:  # one that has changed meanwhile is still due for the other detectors
                readings.set_method(db, readings.DETECTORS, method, list(revisions))
        progress.advance(len(revisions))


def regroup_topics(db: Database, progress: Progress) -> None:
    """Group again, with the model, the requests that were grouped without it."""
    for name in regroupable(db, progress):
        topics = Topics(db, DETECTORS[name], refresh_profile(db, progress), progress)
        topics.regroup(stored_topics.made_by(db, name, NO_MODEL))
        stored_topics.save(db, name, topics.changed)


def _detected(
    names: Sequence[str], profile: AgentProfile, batch: list[Trajectory]
) -> tuple[dict[int, str], list[list[Finding]]]:
    revisions = {trajectory.key: str(trajectory.revision) for trajectory in batch}
    return revisions, detect([DETECTORS[name] for name in names], batch, profile)
