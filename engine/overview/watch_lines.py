"""Asking the Agent Overview's "Watch for" lines of conversations. Each line is a reader of its own."""

from collections.abc import Iterator, Mapping

from engine.judges.interface import Judge, Verdict
from engine.judges.staleness import would_read_again
from engine.models.local.errors import ModelUnavailableError
from engine.overview.behaviours import behaviours
from engine.overview.document import read
from engine.runtime.jobs import Progress
from engine.text.display import shorten
from engine.text.markdown import digest
from store import findings, readings
from store.database import Database
from store.records.filters import Filters
from store.records.finding import Finding
from store.vocabulary import JudgeName

DETECTOR = "watch"


def ask_lines(db: Database, judge: Judge, progress: Progress, filters: Filters | None = None) -> None:
    """Ask what is due, and store the findings. Those of a line that was removed go."""
    for signature in readings.readers(db, f"{DETECTOR}:") - _lines(db).keys():
        with db.transaction():
            readings.forget(db, signature)
            _replace_findings(
                db, signature, [f.trajectory for f in findings.load(db, signatures=[signature])], []
            )
    for line, queue in due(db, judge.name, progress, filters):
        _ask(db, line, queue, judge, progress)


def due(
    db: Database, judge: JudgeName, progress: Progress, filters: Filters | None = None
) -> Iterator[tuple[str, dict[int, str]]]:
    """Each line with the keys and versions of what it has yet to read. A new line ignores the filters."""
    for signature, line in _lines(db).items():
        methods = readings.methods(db, signature)
        outdated = [method for method in methods if would_read_again(db, judge, method, progress)]
        if queue := readings.queue(db, signature, filters if methods else None, outdated=outdated):
            yield line, queue


def _lines(db: Database) -> dict[str, str]:
    return {_signature(line): line for line in read(db).items("watch")}


def _signature(line: str) -> str:
    return f"{DETECTOR}:{digest(line.casefold().rstrip('.?!'))}"


def _ask(db: Database, line: str, queue: Mapping[int, str], judge: Judge, progress: Progress) -> None:
    progress.begin(f"Watching for “{shorten(line, 60)}”", len(queue))
    verdicts: dict[int, Verdict] = {}
    try:
        for batch in judge.scan(line, sorted(queue)):
            verdicts |= {verdict.trajectory: verdict for verdict in batch}
            progress.check()
    except ModelUnavailableError as error:
        progress.note(str(error))
    answered = {key: verdict for key, verdict in verdicts.items() if verdict.outcome != "not_judged"}
    if missed := len(queue) - len(answered):
        progress.note(
            f"“{line}” got no answer on {missed:,} of {len(queue):,} conversations. The next run asks again."
        )
    signature, categories = _signature(line), behaviours(line.casefold())[0]
    found = [
        Finding(
            trajectory=key,
            turns=verdict.turns,
            category=categories[0] if categories else "flawed_plan",
            detector=DETECTOR,
            signature=signature,
            reason=verdict.reason or line,
            details={"question": line},
        )
        for key, verdict in answered.items()
        if verdict.outcome == "match"
    ]
    versions = {key: version if key in answered else None for key, version in queue.items()}
    method = judge.identity
    with db.transaction():
        _replace_findings(db, signature, list(answered), found)
        readings.mark_read(db, signature, method, versions)


def _replace_findings(db: Database, signature: str, keys: list[int], found: list[Finding]) -> None:
    stored = findings.load(db, trajectories=keys, detectors=[DETECTOR])
    findings.replace(db, DETECTOR, keys, [f for f in stored if f.signature != signature] + found)
