"""A person's verdicts on an evaluator's cases. They are triage, so the board and later runs learn from them."""

from collections.abc import Sequence

from engine.issues import triage
from store import evaluator_results, evidence
from store.database import Database
from store.errors import TracesiftError


def give_verdict(db: Database, issue_id: int, keys: Sequence[int], *, shows_it: bool) -> triage.Outcome:
    """Say whether those conversations show the failure."""
    with db.transaction():
        hits = {c.trajectory: c.turns for c in evaluator_results.cases(db, issue_id) if c.outcome == "hit"}
        filed = {
            entry.trajectory: entry.turns for entry in evidence.of_issue(db, issue_id, trajectories=keys)
        }
        suspected = hits | filed
        if shows_it:
            return triage.flag(db, issue_id, {key: suspected.get(key, []) for key in keys})
        if not (wrong := {key: suspected[key] for key in keys if key in suspected}):
            raise TracesiftError("Only evidence and the evaluator's hits can be ruled out.")
        return triage.rule_out(db, issue_id, wrong)
