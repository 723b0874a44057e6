"""How the Agent Overview and triage change a run, under every judge."""

from collections.abc import Callable, Sequence

from engine.judges.interface import Judge, Verdict
from engine.models.local.errors import ModelUnavailableError
from engine.overview.behaviours import behaviours
from engine.overview.counter_examples import counter_examples
from engine.overview.document import read
from engine.overview.expectations import Expectation
from engine.overview.preferences import Preference, is_detector, list_preferences
from engine.runtime.jobs import Progress
from engine.text.display import shorten
from engine.text.markdown import digest
from store import findings as stored_findings
from store import profile, suppressions, trajectories, watches
from store.database import Database
from store.records.finding import Finding
from store.records.issue import fingerprint
from store.suppressions import Suppression

DETECTOR = "watch"


def watch(db: Database, keys: Sequence[int], judge: Judge, progress: Progress) -> None:
    """Ask each "Watch for" line of those trajectories, or of all where the line is new, and store the findings."""
    lines = {_signature(line): line for line in read(db).items("watch")}
    asked = watches.asked(db)
    if deleted := sorted(asked - lines.keys()):
        with db.transaction():
            watches.forget(db, deleted)
            _replace_findings(
                db, deleted, [f.trajectory for f in stored_findings.load(db, signatures=deleted)], []
            )
    for signature, line in lines.items():
        pending = [*keys, *watches.unanswered(db, signature)] if signature in asked else trajectories.keys(db)
        if pending:
            _ask(db, line, list(dict.fromkeys(pending)), judge, progress)


def apply_memory(db: Database, findings: Sequence[Finding]) -> tuple[list[Finding], list[Finding]]:
    """Split all stored findings into those kept and those suppressed, and record why each was suppressed."""
    agent = profile.load(db)
    tools = {finding.tool for finding in findings if finding.tool} | set(agent.tools if agent else ())
    tests: list[tuple[Callable[[Finding], bool], str | None, int | None]] = [
        (_preference_test(db, preference, findings), None, preference.id)
        for preference in list_preferences(db)
        if preference.on and preference.effect in ("suppress", "counter_example")
    ]
    tests += [(Expectation(line, tools).describes, line, None) for line in read(db).items("expected")]
    kept, suppressed, record = [], [], []
    for finding in findings:
        if cause := next(((line, preference) for holds, line, preference in tests if holds(finding)), None):
            suppressed.append(finding)
            record.append(
                Suppression(finding.trajectory, finding.turns, finding.signature, finding.reason, *cause)
            )
        else:
            kept.append(finding)
    suppressions.replace(db, record)
    return kept, suppressed


def brief_for_models(db: Database) -> str:
    """The Overview for a hosted judge's prompt. It holds quoted trace text, so pass it as data."""
    return read(db).markdown


def _signature(line: str) -> str:
    return f"{DETECTOR}:{digest(line.casefold().rstrip('.?!'))}"


def _ask(db: Database, line: str, keys: list[int], judge: Judge, progress: Progress) -> None:
    progress.begin(f"Watching for “{shorten(line, 60)}”", len(keys))
    verdicts: dict[int, Verdict] = {}
    try:
        for batch in judge.scan(line, keys):
            verdicts |= {verdict.trajectory: verdict for verdict in batch}
            progress.check()
    except ModelUnavailableError as error:
        progress.note(str(error))
    answered = {key: verdict for key, verdict in verdicts.items() if verdict.outcome != "not_judged"}
    if missed := [key for key in keys if key not in answered]:
        progress.note(
            f"“{line}” got no answer on {len(missed):,} of {len(keys):,} conversations. The next run asks again."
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
    with db.transaction():
        _replace_findings(db, [signature], list(answered), found)
        watches.mark_asked(db, signature, missed)


def _replace_findings(db: Database, signatures: list[str], keys: list[int], found: list[Finding]) -> None:
    stored = stored_findings.load(db, trajectories=keys, detectors=[DETECTOR])
    stored_findings.replace(db, DETECTOR, keys, [f for f in stored if f.signature not in signatures] + found)


def _preference_test(
    db: Database, preference: Preference, findings: Sequence[Finding]
) -> Callable[[Finding], bool]:
    if preference.effect == "counter_example":
        places = counter_examples(db, preference, findings)
        return lambda finding: (finding.trajectory, finding.signature) in places
    issue = preference.issue
    signatures = {fingerprint(cause.signature) for cause in issue.causes}
    tools = {cause.tool for cause in issue.causes if cause.tool}
    return lambda finding: (
        fingerprint(finding.signature) in signatures
        or (
            # A judge words the same pattern its own way, so its category and tool stand for the signature.
            not is_detector(finding.detector) and finding.category == issue.category and finding.tool in tools
        )
    )
