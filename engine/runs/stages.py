"""The stages of a run, in order."""

from engine.investigation.grouping import investigate
from engine.investigation.rulings import apply_rulings, place_findings
from engine.issues.update import update_board
from engine.judges.choice import make_judge
from engine.models.hosted.keys import api_key
from engine.overview.memory import apply_memory
from engine.overview.refresh import refresh_overview
from engine.overview.watch_lines import ask_lines
from engine.runs import hosted_stages
from engine.runs.proposals import propose
from engine.runtime.jobs import Progress
from engine.screening.registry import DETECTORS
from engine.screening.screen import regroup_topics, screen
from engine.screening.staleness import due
from store import findings, readings, runs, trajectories
from store.database import Database
from store.records.finding import Proposal
from store.records.run import RunRecord

YOUNG_PROJECT = 200  # conversations: too few to show what is normal, so they are read again as it doubles


def run_stages(db: Database, record: RunRecord, progress: Progress, batch: bool) -> None:
    if record.judge != "local":
        api_key(record.judge)  # a missing key should stop the run before any work
        progress.note(hosted_stages.estimate_run(db, record.judge, record.filters, batch))
    read = _screen(db, record, progress, batch)
    proposals = _group(db, record, read, progress)
    if record.judge == "claude" and hosted_stages.investigate(db, record, proposals, progress):
        proposals = _group(db, record, read, progress)
    progress.begin("Updating the board")
    proposals = apply_rulings(db, proposals)
    with db.transaction():
        changes = update_board(db, proposals)
        record.created, record.grew, record.reopened = changes.created, changes.grew, changes.reopened
        runs.save(db, record)
    progress.begin("Updating the Agent Overview")
    refresh_overview(db)
    with hosted_stages.until_cap(progress):
        propose(db, record.judge, progress, record.id)


def _screen(db: Database, record: RunRecord, progress: Progress, batch: bool) -> set[int]:
    """Returns what was read. A chosen window is read again by the detectors; nothing is paid for twice."""
    count = trajectories.count(db)
    outgrown = 0 < record.profile_size < min(YOUNG_PROJECT, count / 2)
    regroup_topics(db, progress)
    work = due(db, record.filters, again=outgrown or record.filters is not None)
    for detectors, keys in work:
        screen(db, keys, progress, detectors)
    read = {key for each in work for key in each.keys}
    record.read, record.skipped = len(read), count - len(read)
    if not record.profile_size or any(
        len(keys) == count and set(names) >= DETECTORS.keys() for names, keys in work
    ):
        record.profile_size = count
    with hosted_stages.until_cap(progress):
        ask_lines(db, make_judge(db, record.judge, progress, "watch", record.id), progress, record.filters)
    unjudged = readings.queue(db, record.judge, record.filters) if record.judge != "local" else {}
    if unjudged:
        hosted_stages.screen(db, record, unjudged, progress, batch)
    return {*read, *unjudged}


def _group(db: Database, record: RunRecord, read: set[int], progress: Progress) -> list[Proposal]:
    """Every stored finding is grouped, old ones too: a one-off may have found its second case."""
    kept, suppressed = apply_memory(db, place_findings(db, findings.load(db)))
    record.suppressed = sum(finding.trajectory in read for finding in suppressed)
    record.findings = record.suppressed + sum(finding.trajectory in read for finding in kept)
    return investigate(db, kept, progress)
