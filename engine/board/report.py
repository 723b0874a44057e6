"""An issue for use elsewhere: as plain values, and as Markdown for a ticket."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict

from engine.board.reach import describe_reach
from engine.board.wording import describe, label, standing
from engine.masking import Masker
from engine.overview.markup import code, code_block, literal
from engine.transcript import shorten, speaker, turn_text
from store import actions, evidence, issues, trajectories
from store.database import Database
from store.errors import NotFoundError
from store.records.issue import BoardRow

QUOTED_CONVERSATIONS = 5
QUOTED_TURNS = 4
QUOTED_CHARS = 400


def board_row(db: Database, issue_id: int) -> BoardRow:
    for row in issues.board_rows(db, include_closed=True):
        if row.issue.id == issue_id:
            return row
    raise NotFoundError(f"There is no issue {issue_id}.")


def plain_issues(db: Database, rows: Sequence[BoardRow]) -> list[dict[str, Any]]:
    """A run's description ends with how often the issue is seen. A person's is left as it is."""
    traces = evidence.trace_ids(db)
    reach = describe_reach(db, [row for row in rows if "description" not in row.issue.set_by_person])
    return [
        row.issue.model_dump()
        | row.model_dump(exclude={"issue"})
        | {
            "description": f"{row.issue.description}\n\n{reach.get(row.issue.id, '')}".strip(),
            "traces": traces.get(row.issue.id, []),
        }
        for row in rows
    ]


def issue_markdown(db: Database, issue_id: int) -> str:
    row = board_row(db, issue_id)
    issue = row.issue
    facts = [standing(issue), f"{issue.severity} severity", label(issue.category), *map(code, issue.tags)]
    parts = [
        f"# #{issue.id} {literal(issue.name)}",
        " · ".join(facts),
        literal(describe_reach(db, [row]).get(issue_id, "It has no evidence.")),
        *(literal(paragraph) for paragraph in issue.description.splitlines() if paragraph.strip()),
    ]
    if issue.proposed_actions:
        parts += ["## Proposed actions", "\n".join(f"- {literal(step)}" for step in issue.proposed_actions)]
    if quoted := _quoted_evidence(db, issue_id):
        parts += ["## Evidence", *quoted]
    if comments := [action for action in actions.log(db, issue_id) if action.kind == "comment"]:
        parts += ["## Comments", "\n".join(f"- {c.made_at:%Y-%m-%d}: {literal(c.value)}" for c in comments)]
    return "\n\n".join(parts) + "\n"


def _quoted_evidence(db: Database, issue_id: int) -> list[str]:
    """Masked, since a ticket is read elsewhere; and before it is shortened, which could halve a value."""
    entries = {e.trajectory: e for e in evidence.of_issue(db, issue_id, limit=QUOTED_CONVERSATIONS)}
    masker, parts = Masker(), []
    for trajectory in trajectories.load(db, list(entries)):
        entry, hide = entries[trajectory.key], masker.for_conversation(trajectory)
        turns = {at: trajectory.turns[at] for at in trajectory.positions(entry.turns[:QUOTED_TURNS])}
        lines = [
            f"[{at}] {speaker(turn)}: {shorten(hide(turn_text(turn)), QUOTED_CHARS)}"
            for at, turn in turns.items()
        ]
        parts += [
            f"### {code(hide(trajectory.id))}",
            literal(hide(entry.reason)),
            code_block("\n".join(lines)) if lines else "",
        ]
    return [part for part in parts if part]


def plain_evidence(db: Database, issue_id: int, *, removed: bool) -> list[dict[str, Any]]:
    """With conversation ids, and turns as positions."""
    entries = {e.trajectory: e for e in evidence.of_issue(db, issues.get(db, issue_id).id, removed=removed)}
    return [
        {"id": trajectory.id, "turns": trajectory.positions(entries[trajectory.key].turns)}
        | entries[trajectory.key].model_dump(include={"reason", "source", "happened_at"})
        for batch in trajectories.batches(db, list(entries))
        for trajectory in batch
    ]


def plain_log(db: Database, issue_id: int | None) -> list[dict[str, Any]]:
    return [
        asdict(action)
        | {
            "summary": describe(action)
            + f": {action.value}" * (action.kind == "comment")
            + " (undone)" * action.undone
        }
        for action in actions.log(db, issue_id and issues.get(db, issue_id).id, with_undone=True)
    ]
