"""What a run or an evaluator does to the board: new issues, new evidence, and issues that come back."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from engine.overview.preferences import Preference, carry_over, list_preferences, switched_off
from store import actions, evidence, findings, issue_figures, issues, suppressions
from store.database import Database
from store.evidence import Sighting, Slot, StoredSighting
from store.records.action import Action
from store.records.finding import Finding, Proposal
from store.records.issue import Cause, Evidence, Issue, fingerprint

SAME_CAUSE_SHARE = 0.6


@dataclass
class BoardChanges:
    created: list[int] = field(default_factory=list)
    grew: list[int] = field(default_factory=list)
    reopened: list[int] = field(default_factory=list)


def update_board(db: Database, proposals: Sequence[Proposal]) -> BoardChanges:
    """Each proposal holds every finding of its cause so far. Repeating an update changes nothing."""
    with db.transaction():
        preferences = list_preferences(db)
        before = _evidence_pairs(stored := evidence.sightings(db, "run"), issues.survivors(db))
        causes = issues.own_causes(db)
        homes, created = _find_homes(db, [p for p in proposals if p.findings], causes, stored)
        _revise(db, homes, causes, preferences)
        wanted = _sightings((home, f) for home, found in homes.items() for p in found for f in p.findings)
        evidence.drop(db, _withdrawn(db, stored, wanted))
        evidence.put(db, "run", wanted, stored)
        _drop_suppressed_hits(db)
        actions.record(db, [Action(kind="raise", issue=issue_id, by_person=False) for issue_id in created])
        released = _release(db, homes, preferences)
        grew = {issue_id for issue_id, _ in _evidence_pairs(wanted, issues.survivors(db)) - before}
        reopened = released + _review_statuses(db, issues.list_issues(db, include_closed=True))
    return BoardChanges(created, sorted(grew - {*created, *reopened}), reopened)


def add_evidence(
    db: Database, issue_id: int, found: Sequence[Evidence], scored: Sequence[int] = ()
) -> BoardChanges:
    """Add an evaluator's hits. Its earlier hits among the `scored` trajectories are replaced."""
    with db.transaction():
        survivor = issues.get(db, issues.survivors(db).get(issue_id, issue_id))
        known = set(evidence.trajectories_of(db, survivor.id))
        disowned = suppressions.disowned(db)
        wanted = _sightings(
            (issue_id, hit) for hit in found if (hit.trajectory, hit.signature) not in disowned
        )
        stored = evidence.sightings(db, "evaluator", [*scored, *(hit.trajectory for hit in found)])
        outdated = [slot for slot in stored if slot[0] == issue_id and slot not in wanted]
        evidence.drop(db, [stored[slot].key for slot in outdated if not stored[slot].removed])
        evidence.put(db, "evaluator", wanted, stored)
        if reopened := _review_statuses(db, [survivor]):
            return BoardChanges(reopened=reopened)
        return BoardChanges(
            grew=[survivor.id] if set(evidence.trajectories_of(db, survivor.id)) - known else []
        )


def _evidence_pairs(slots: Iterable[Slot], survivors: Mapping[int, int]) -> set[tuple[int, int]]:
    return {(survivors[home], trajectory) for home, trajectory, _ in slots if home in survivors}


def _find_homes(
    db: Database,
    proposals: Sequence[Proposal],
    causes: dict[int, list[Cause]],
    stored: Mapping[Slot, StoredSighting],
) -> tuple[dict[int, list[Proposal]], list[int]]:
    """The issue of each proposal, made where there is none. Also lists those that were made."""
    known = {fingerprint(cause.signature): home for home, own in causes.items() for cause in own}
    unknown = [proposal for proposal in proposals if fingerprint(proposal.signature) not in known]
    twins = _twins(db, unknown, causes, stored, {fingerprint(p.signature) for p in proposals})
    homes: dict[int, list[Proposal]] = {}
    created = []
    for proposal in proposals:
        home = known.get(fingerprint(proposal.signature)) or twins.get(proposal.signature)
        if home is None:
            if proposal.one_off:
                continue
            home = issues.add(db, proposal.category, proposal.severity, [])
            created.append(home)
        known[fingerprint(proposal.signature)] = home
        homes.setdefault(home, []).append(proposal)
    return homes, created


def _twins(
    db: Database,
    unknown: Sequence[Proposal],
    causes: Mapping[int, list[Cause]],
    stored: Mapping[Slot, StoredSighting],
    proposed: set[str],
) -> dict[str, int]:
    """Issues that already hold a new signature's cause: another judge found it, or its signature drifted."""
    if not unknown or not stored:
        return {}
    board = issues.by_id(db)
    sizes = Counter(slot[0] for slot in stored)
    claims: dict[int, list[tuple[int, list[int]]]] = {}
    for (home, trajectory, _), old in stored.items():
        claims.setdefault(trajectory, []).append((home, old.sighting.turns))
    twins = {}
    adopted: dict[int, list[Cause]] = {}
    for proposal in sorted(unknown, key=lambda proposal: -len(proposal.findings)):
        new = _cause(proposal)
        shared = {
            (home, finding.trajectory)
            for finding in proposal.findings
            for home, turns in claims.get(finding.trajectory, ())
            if not turns or not finding.turns or not set(turns).isdisjoint(finding.turns)
        }
        size = len({finding.trajectory for finding in proposal.findings})
        for home, count in Counter(home for home, _ in shared).most_common():
            if (
                home in board
                and board[home].category == proposal.category
                and count >= SAME_CAUSE_SHARE * min(size, sizes[home])
                and all(_could_be_one(own, new, proposed) for own in causes[home] + adopted.get(home, []))
            ):
                twins[proposal.signature] = home
                adopted.setdefault(home, []).append(new)
                break
    return twins


def _could_be_one(old: Cause, new: Cause, proposed: set[str]) -> bool:
    told_apart = old.detector == new.detector and fingerprint(old.signature) in proposed
    return not told_apart and (old.tool == new.tool or None in (old.tool, new.tool))


def _cause(proposal: Proposal) -> Cause:
    return Cause(
        signature=proposal.signature,
        tool=proposal.tool,
        rule=proposal.rule,
        question=proposal.question,
        detector=proposal.findings[0].detector,
    )


def _revise(
    db: Database,
    homes: Mapping[int, list[Proposal]],
    causes: Mapping[int, list[Cause]],
    preferences: Sequence[Preference],
) -> None:
    """Bring what runs say of each issue up to date. Its oldest cause that is still proposed words it."""
    wordings: dict[tuple[int, str], tuple[Any, list[int]]] = {}
    for home, proposals in homes.items():
        own = {fingerprint(c.signature): c for c in [*causes.get(home, []), *map(_cause, proposals)]}
        lead = min(proposals, key=lambda proposal: list(own).index(fingerprint(proposal.signature)))
        learned = carry_over(preferences, home, lead.category, lead.severity, _cause(lead))
        issues.revise(db, home, lead.category, *learned, list(own.values()))
        quoted = sorted({finding.trajectory for finding in lead.findings})
        wordings[home, "name"] = lead.name, quoted[-1:]  # a name says what all of them share
        wordings[home, "description"] = lead.description, quoted
        wordings[home, "proposed_actions"] = lead.proposed_actions, quoted
        for proposal in proposals:
            witness = max(finding.trajectory for finding in proposal.findings)
            wordings[home, fingerprint(proposal.signature)] = (
                _cause(proposal).model_dump(mode="json"),
                [witness],
            )
    issues.reword(db, wordings)


def _sightings(found: Iterable[tuple[int, Finding | Evidence]]) -> dict[Slot, Sighting]:
    sightings: dict[Slot, Sighting] = {}
    for home, finding in found:
        slot = home, finding.trajectory, finding.signature
        if first := sightings.get(slot):
            turns = list(dict.fromkeys(first.turns + finding.turns))
            sightings[slot] = Sighting(turns, first.failing + finding.turns[:1], first.reason)
        else:
            sightings[slot] = Sighting(finding.turns, finding.turns[:1], finding.reason)
    return sightings


def _withdrawn(
    db: Database, stored: Mapping[Slot, StoredSighting], wanted: Mapping[Slot, Sighting]
) -> list[int]:
    """Sightings that no longer hold. One that merely went unproposed, its finding still stored, stays."""
    missing = {slot: old for slot, old in stored.items() if slot not in wanted and not old.removed}
    if not missing:
        return []
    proposed = {(home, signature) for home, _, signature in wanted}
    still_found = findings.load(db, trajectories=sorted({slot[1] for slot in missing}))
    standing = {(f.trajectory, f.signature) for f in still_found} - suppressions.disowned(db)
    regrouped = {(slot[1], new.reason, *new.turns) for slot, new in wanted.items()}
    return [
        old.key
        for (home, trajectory, signature), old in missing.items()
        if (home, signature) in proposed
        or (trajectory, signature) not in standing
        or (trajectory, old.sighting.reason, *old.sighting.turns) in regrouped
    ]


def _drop_suppressed_hits(db: Database) -> None:
    disowned = suppressions.disowned(db)
    hits = evidence.sightings(db, "evaluator", sorted({trajectory for trajectory, _ in disowned}))
    evidence.drop(db, [old.key for slot, old in hits.items() if slot[1:] in disowned and not old.removed])


def _release(db: Database, proposed: Collection[int], preferences: Sequence[Preference]) -> list[int]:
    """Raise again the issues that only a preference, now switched off, kept closed or merged."""
    released = [i for i in switched_off(preferences, "suppress", "lower", "join") if i in proposed]
    if released:
        actions.record(
            db, [Action(kind="return", issue=i, value="preference", by_person=False) for i in released]
        )
        issues.follow_merges(db)
    return released


def _review_statuses(db: Database, board: Sequence[Issue]) -> list[int]:
    """Reopen what came back, and close what lost all its evidence. Lists those that were reopened."""
    in_use, log = evidence.homes_in_use(db), []
    left_closed = switched_off(list_preferences(db), "expect_fixed")
    for issue in board:
        if issue.id in left_closed:
            continue
        if reason := _reason_to_return(db, issue, issue.id in in_use):
            log.append(Action(kind="return", issue=issue.id, value=reason, by_person=False))
        elif issue.status == "open" and issue.id not in in_use and _found_by_runs(issue):
            log.append(Action(kind="lapse", issue=issue.id, by_person=False))
    actions.record(db, log)
    return [action.issue for action in log if action.kind == "return"]


def _found_by_runs(issue: Issue) -> bool:
    return any(cause.detector for cause in issue.causes)


def _reason_to_return(db: Database, issue: Issue, has_evidence: bool) -> str | None:
    if issue.status == "watching":
        before, since = issue_figures.rates_around(db, issue.id, issue.status_changed_at)
        return "rose" if since.rose_from(before) else None
    if issue.close_reason == "done":
        return "recurred" if evidence.happened_after(db, issue.id, issue.status_changed_at) else None
    lapsed = issue.status == "closed" and not issue.close_reason and not issue.merged_into
    return "evidence" if lapsed and has_evidence else None
