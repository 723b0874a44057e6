"""Revisions of the Agent Overview, and the pieces of conversations that they quote."""

from collections.abc import Mapping

import msgspec

from store.clock import now
from store.database import Database
from store.errors import NotFoundError
from store.records.overview import Author, Document, Revision


def latest_number(db: Database) -> int:
    """0 until there is a revision."""
    return int(db.value("SELECT max(number) FROM overview_revisions") or 0)


def document(db: Database, number: int) -> Document:
    stored = db.value("SELECT document FROM overview_revisions WHERE number = ?", [number])
    if stored is None:
        raise NotFoundError(f"The Agent Overview has no revision {number}.")
    return msgspec.json.decode(stored, type=Document)


def revisions(db: Database) -> list[Revision]:
    """The latest first."""
    rows = db.rows("SELECT number, made_at, author, note FROM overview_revisions ORDER BY number DESC")
    return [Revision(*row) for row in rows]


def add_revision(db: Database, content: Document, author: Author, note: str) -> None:
    with db.transaction():
        row = latest_number(db) + 1, now(), author, note, msgspec.json.encode(content).decode()
        db.append("overview_revisions", [row])


def quotes(db: Database) -> dict[str, str]:
    return dict(db.rows("SELECT id, text FROM overview_quotes"))


def keep_quotes(db: Database, quoted: Mapping[str, str]) -> None:
    """Text taken from the agent's profile, by id. It goes when a trajectory behind the profile does."""
    db.execute(
        "INSERT INTO overview_quotes SELECT id, text, trajectories "
        "FROM agent_profile, (SELECT unnest(?::VARCHAR[]) AS id, unnest(?::VARCHAR[]) AS text) "
        "WHERE id NOT IN (SELECT id FROM overview_quotes)",
        [list(quoted), list(quoted.values())],
    )
