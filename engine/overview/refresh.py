"""Keeping the Overview's generated lines true. A person's lines are never touched."""

from engine.overview import outline
from engine.overview.agent_facts import describe_agent
from engine.overview.document import change, read
from engine.overview.outline import Generated
from engine.overview.preferences import list_preferences
from engine.text import markdown
from engine.text.display import conversations, label
from store import evidence, issues, overview, profile, suppressions
from store.database import Database
from store.records.overview import Author, Document


def refresh_overview(db: Database) -> None:
    """After a run: what it learned of the agent, the state of the board, and what was suppressed."""
    with db.transaction():
        facts, quotes = describe_agent(profile.load(db))
        overview.keep_quotes(db, quotes)
        _save(db, facts | _from_board(db) | {"suppressed": _suppressed(db)}, "run", "Updated by a run")


def refresh_from_board(db: Database, note: str) -> None:
    with db.transaction():
        _save(db, _from_board(db), "triage", note)


def restore(db: Database, number: int) -> None:
    """Bring back that revision's text as a new revision. Issues and preferences stay as they are now."""
    with db.transaction():
        old = _apply(read(db, number).document, _from_board(db))
        change(db, lambda _: old, "person", f"Restored revision {number}")


def _save(db: Database, generated: Generated, author: Author, note: str) -> None:
    change(db, lambda latest: _apply(latest, generated), author, note)


def _apply(document: Document, generated: Generated) -> Document:
    for section, texts in generated.items():
        document = outline.generate(document, section, texts)
    return document


def _named(issue_id: int) -> str:
    return f"#{issue_id} “{markdown.issue_reference(issue_id)}”"


def _from_board(db: Database) -> Generated:
    counts = evidence.counts(db)
    failures = {
        str(issue.id): f"- {_named(issue.id)}: {label(issue.category, capital=False)}, "
        f"{issue.severity} severity, {issue.status}, {conversations(counts.get(issue.id, 0))}."
        for issue in issues.list_issues(db)
    }
    preferences = {
        str(preference.id): f"- {preference.rule(_named(preference.issue.id), markdown.literal)} "
        f"Because {preference.cause}."
        for preference in list_preferences(db)
        if preference.on
    }
    return {"failures": failures, "preferences": preferences}


def _suppressed(db: Database) -> dict[str, str]:
    counts, current = suppressions.counts(db), read(db)
    stored = outline.items(current.document, "expected")
    causes: dict[str | int, str] = {
        shown: f"are expected: “{line}”"
        for shown, line in zip(current.items("expected"), stored, strict=True)
    }
    causes |= {p.id: f"were held back because {p.cause}." for p in list_preferences(db)}
    return {
        markdown.digest(str(cause)): f"- Findings in {conversations(counts[cause])} {why}"
        for cause, why in causes.items()
        if cause in counts
    }
