"""How the Agent Overview and triage change a run, under every judge."""

from collections.abc import Callable, Sequence

from engine.overview.counter_examples import counter_examples
from engine.overview.document import read
from engine.overview.expectations import Expectation
from engine.overview.preferences import Preference, is_detector, list_preferences
from store import profile, suppressions
from store.database import Database
from store.records.finding import Finding
from store.records.issue import fingerprint
from store.suppressions import Suppression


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
