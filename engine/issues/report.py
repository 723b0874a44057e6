"""An issue as Markdown, for a ticket."""

from engine.issues.activity import standing
from engine.issues.frequency import describe_reach
from engine.text.display import label, shorten
from engine.text.markdown import code, code_block, literal
from engine.text.masking import Masker
from engine.text.transcript import speaker, turn_text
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
