"""Screening with no key: run every detector over trajectories, and store what they find."""

from collections.abc import Sequence

from engine.jobs import Progress
from engine.screening.detection import DETECTORS, detect, one_per_cause
from engine.screening.profile import refresh_profile
from engine.screening.topics import Topics
from store import findings as stored_findings
from store import runs, trajectories
from store import topics as stored_topics
from store.database import Database


def screen(db: Database, keys: Sequence[int], progress: Progress) -> None:
    """Replace the detectors' findings of those trajectories, a batch per transaction."""
    if not keys:
        return
    profile = refresh_profile(db, progress)
    progress.begin("Running the detectors", len(keys))
    for batch in trajectories.batches(db, keys):
        found = detect(list(DETECTORS.values()), batch, profile)
        placed = []
        for detector in DETECTORS.values():
            own = [finding for findings in found for finding in findings if finding.detector == detector.name]
            if own and "topic" in detector.parameters:
                placed.append(Topics(db, detector.name, profile, progress.note))
                placed[-1].place(own, learn=True)
        with db.transaction():
            for topics in placed:
                stored_topics.save(db, topics.detector, topics.changed)
            merged = [finding for findings in found for finding in one_per_cause(findings)]
            stored_findings.replace(db, list(DETECTORS), [trajectory.key for trajectory in batch], merged)
            runs.mark_read(
                db, runs.DETECTORS, {trajectory.key: str(trajectory.revision) for trajectory in batch}
            )
        progress.advance(len(batch))
