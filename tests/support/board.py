"""A run's dealings with the board, with findings that the test chooses in place of the detectors'."""

import itertools
from datetime import timedelta

from engine.issues.update import update_board
from engine.overview.memory import apply_memory
from engine.overview.refresh import refresh_overview
from store import evidence, findings, issues
from store.clock import now
from store.records.finding import Finding, Proposal
from tests.support.builders import agent, conversation, step, stored, user

_numbers = itertools.count()


def chats(db, count, *, days_ago=7, request="Where is my parcel?", tool="get_status"):
    """Stored conversations: their keys. Negative days are still to come, and None leaves out the time."""
    when = None if days_ago is None else now() - timedelta(days=days_ago)
    made = [
        conversation(
            f"chat-{next(_numbers)}", user(request), step(tool), agent("It is on its way."), started_at=when
        )
        for _ in range(count)
    ]
    return [trajectory.key for trajectory in stored(db, *made)]


def finding(key=0, tool="get_status", category="agent_looping", detector="loop", turns=(2,), **fields):
    fields = {"signature": f"{detector}:{tool}", "reason": f"Something went wrong in {tool}."} | fields
    return Finding(
        trajectory=key, turns=list(turns), category=category, detector=detector, tool=tool, **fields
    )


def suspect(db, keys, *shape, **fields):
    """Store one finding in each of those conversations, beside those that they have."""
    new = [finding(key, *shape, **fields) for key in keys]
    old = findings.load(db, trajectories=keys, detectors=[new[0].detector])
    findings.replace(db, new[0].detector, keys, old + new)
    return keys


def run_board(db, **fields):
    """The steps of a run that follow screening, with one proposal for each signature."""
    groups = {}
    for kept in apply_memory(db, findings.load(db))[0]:
        groups.setdefault(kept.signature, []).append(kept)
    proposals = [
        Proposal(
            **{
                "name": f"Trouble with {found[0].tool}",
                "description": f"Seen {len(found)} times.",
                "severity": "medium",
            }
            | fields,
            signature=signature,
            category=found[0].category,
            tool=found[0].tool,
            findings=found,
        )
        for signature, found in groups.items()
    ]
    changes = update_board(db, proposals)
    refresh_overview(db)
    return changes


def raised(db, tool="get_status", count=3, **fields):
    """A new issue about that tool: its id, and its conversations' keys."""
    keys = suspect(db, chats(db, count, tool=tool), tool, **fields)
    (issue_id,) = run_board(db).created
    return issue_id, keys


def held(db, issue_id):
    return set(evidence.trajectories_of(db, issue_id))


def status(db, issue_id):
    return issues.get(db, issue_id).status
