"""A person's verdicts on an evaluator's cases. They are triage, so the board and later runs learn from them."""

from collections.abc import Mapping, Sequence

from engine.board import triage
from store import evaluator_results, evidence
from store.database import Database
from store.errors import TracesiftError
from store.evidence import Sighting, Slot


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
        return rule_out(db, issue_id, wrong)


def rule_out(db: Database, issue_id: int, suspects: Mapping[int, Sequence[int]]) -> triage.Outcome:
    """Make them counter-examples. Only evidence can become one, so a hit that is not yet filed is filed first."""
    with db.transaction():
        filed = set(evidence.trajectories_of(db, issue_id))
        ruled_out = set(evidence.trajectories_of(db, issue_id, removed=True))
        if not (keys := [key for key in suspects if key not in ruled_out]):
            return triage.Outcome("Nothing had to change.", [], [])
        unfiled: dict[Slot, Sighting] = {
            (issue_id, key, None): Sighting(list(suspects[key]), list(suspects[key][:1]), "")
            for key in keys
            if key not in filed
        }
        evidence.put(db, "evaluator", unfiled, {})
        return triage.remove_evidence(db, issue_id, keys)
