"""Issues. Each is what runs last said of it, with the triage log replayed on top.

So a run cannot overwrite a person's words, and undoing an action is leaving it out of the replay.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from store import actions, issue_figures
from store.clock import now
from store.database import Database, among
from store.errors import NotFoundError
from store.records.action import STATUS_KINDS, Action
from store.records.issue import BoardRow, Cause, Issue, fingerprint
from store.vocabulary import SEVERITIES, Category, Severity, Status


def by_id(db: Database) -> dict[int, Issue]:
    """Every issue, in order of creation. One that took others in a merge has their causes too."""
    with db.snapshot():
        rows = db.dicts("FROM issues WHERE survivor IS NOT NULL ORDER BY id")
        wordings = _wordings(db)
        log = actions.log(db)
    found = {row["id"]: _issue(row, wordings.get(row["id"], {})) for row in rows}
    for action in log:
        if action.issue in found:
            _replay(found, action)
    for row in rows:
        if row["survivor"] != row["id"]:
            found[row["survivor"]].causes += found[row["id"]].causes
    return found


def get(db: Database, issue_id: int) -> Issue:
    return get_many(db, [issue_id])[0]


def get_many(db: Database, issue_ids: Sequence[int]) -> list[Issue]:
    found = by_id(db)
    if missing := [issue_id for issue_id in issue_ids if issue_id not in found]:
        raise NotFoundError(f"There is no issue {missing[0]}.")
    return [found[issue_id] for issue_id in dict.fromkeys(issue_ids)]


def list_issues(db: Database, *, include_closed: bool = False) -> list[Issue]:
    return [issue for issue in by_id(db).values() if include_closed or issue.status != "closed"]


def board_rows(db: Database, *, include_closed: bool = False) -> list[BoardRow]:
    """Issues with their figures: the most severe first, then the most frequent."""
    with db.snapshot():
        listed = list_issues(db, include_closed=include_closed)
        figures = issue_figures.by_issue(db)
        log = actions.log(db)
    touched = {action.issue for action in log if action.by_person}
    last_status = {action.issue: action.kind for action in log if action.kind in STATUS_KINDS}
    rows = [
        BoardRow(
            issue=issue,
            returned=last_status.get(issue.id) == "return",
            untouched=issue.id not in touched,
            **figures.get(issue.id, {}),
        )
        for issue in listed
    ]
    return sorted(rows, key=lambda row: (-SEVERITIES.index(row.issue.severity), -row.count))


def survivors(db: Database) -> dict[int, int]:
    """For each issue, the one that holds its evidence now: itself, unless it was merged."""
    return dict(db.rows("SELECT id, survivor FROM issues WHERE survivor IS NOT NULL"))


def own_causes(db: Database) -> dict[int, list[Cause]]:
    """Each issue's causes, without those that merges brought it."""
    wordings = _wordings(db)
    rows = db.rows("SELECT id, causes FROM issues WHERE survivor IS NOT NULL ORDER BY id")
    return {issue_id: _decode(causes, wordings.get(issue_id, {})) for issue_id, causes in rows}


def add(db: Database, category: Category, severity: Severity, causes: Sequence[Cause]) -> int:
    with db.transaction():
        issue_id = db.new_keys("issue")[0]
        db.append("issues", [(issue_id, category, severity, [], [], _encode(causes), now(), issue_id)])
    return issue_id


def revise(
    db: Database,
    issue_id: int,
    category: Category,
    severity: Severity,
    tags: Sequence[str],
    learned_from: Sequence[int],
    causes: Sequence[Cause],
) -> None:
    db.execute(
        "UPDATE issues SET category = ?, severity = ?, tags = ?, learned_from = ?, causes = ? WHERE id = ?",
        [category, severity, tags, learned_from, _encode(causes), issue_id],
    )


def reword(db: Database, wordings: Mapping[tuple[int, str], tuple[Any, list[int]]]) -> None:
    """Set a run's wording: for an issue and a field, the value and the trajectories that it may quote."""
    with db.transaction():
        known = _wordings(db)
        rows = [
            (issue_id, field, orjson.dumps(value).decode(), quoted)
            for (issue_id, field), (value, quoted) in wordings.items()
            if known.get(issue_id, {}).get(field) != value
        ]
        db.execute(
            "DELETE FROM issue_wordings WHERE list_contains(?::VARCHAR[], issue || ' ' || field)",
            [[f"{row[0]} {row[1]}" for row in rows]],
        )
        quoted = {key for row in rows for key in row[3]}
        present = set(db.column(f"SELECT key FROM trajectories WHERE {among('key', quoted)}"))
        db.append("issue_wordings", [row for row in rows if present.issuperset(row[3])])


def withdraw(db: Database, issue_id: int) -> None:
    db.execute("UPDATE issues SET survivor = NULL WHERE id = ?", [issue_id])


def follow_merges(db: Database) -> None:
    """Point each issue at its survivor, after the log's merges have changed."""
    with db.transaction():
        found = by_id(db)
        for issue_id, old in survivors(db).items():
            survivor = found[issue_id]
            while survivor.merged_into:
                survivor = found[survivor.merged_into]
            if survivor.id != old:
                db.execute("UPDATE issues SET survivor = ? WHERE id = ?", [survivor.id, issue_id])


def _encode(causes: Sequence[Cause]) -> str:
    """A run's causes are kept without their text. The whole of each is a wording, under its fingerprint."""
    bare = [
        Cause(signature=fingerprint(c.signature), tool=c.tool, detector=c.detector) if c.detector else c
        for c in causes
    ]
    return orjson.dumps([cause.model_dump() for cause in bare]).decode()


def _decode(causes: str, wording: dict[str, Any]) -> list[Cause]:
    return [Cause(**wording.get(cause["signature"], cause)) for cause in orjson.loads(causes)]


def _wordings(db: Database) -> dict[int, dict[str, Any]]:
    found: dict[int, dict[str, Any]] = {}
    for issue_id, field, value in db.rows("SELECT issue, field, value FROM issue_wordings"):
        found.setdefault(issue_id, {})[field] = orjson.loads(value)
    return found


def _issue(row: dict[str, Any], wording: dict[str, Any]) -> Issue:
    causes = _decode(row["causes"], wording)
    tool = f" in {causes[0].tool}" if causes and causes[0].tool else ""
    plain_name = row["category"].replace("_", " ").capitalize() + tool
    return Issue.model_validate(
        row | {"name": plain_name, "causes": causes, "status_changed_at": row["created_at"]} | wording
    )


def _replay(found: dict[int, Issue], action: Action) -> None:
    issue = found[action.issue]
    value: Any = action.value
    match action.kind:
        case "create":
            _set_by_person(issue, name=value, category=issue.category, severity=issue.severity)
        case "split" if action.target in found:
            part = found[action.target]
            _set_by_person(part, name=value, category=part.category, severity=part.severity)
        case "name" | "description" | "category" | "severity":
            _set_by_person(issue, **{action.kind: value})
        case "tag":
            issue.tags = list(dict.fromkeys([*issue.tags, value]))
        case "untag":
            issue.tags = [tag for tag in issue.tags if tag != value]
        case kind if kind in STATUS_KINDS:
            status: Status = value if kind == "status" else "open" if kind == "return" else "closed"
            issue.status, issue.status_changed_at = status, action.made_at
            issue.close_reason = value if kind == "close" else None
            issue.merged_into = action.target


def _set_by_person(issue: Issue, **fields: str) -> None:
    for field, value in fields.items():
        setattr(issue, field, value)
    issue.set_by_person = sorted({*issue.set_by_person, *fields})
