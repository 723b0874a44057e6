"""Removing conversations so that no later import brings them back."""

from collections.abc import Sequence

from engine.ingest import links
from engine.ingest.restitch import load_stored
from engine.ingest.stitching.conversations import conversations_in
from store import ledger, references
from store.database import Database

CONVERSATIONS_AT_ONCE = 200


def forget(db: Database, keys: Sequence[int]) -> None:
    """All or nothing. What stays is hashes of their ids and histories, from which no text can be read."""
    with db.transaction():
        for start in range(0, len(keys), CONVERSATIONS_AT_ONCE):
            marks: set[int] = set()
            for stored in load_stored(db, keys[start : start + CONVERSATIONS_AT_ONCE]):
                for conversation in conversations_in(stored.records):
                    marks.update(links.identity_marks(conversation))
                    marks.update(links.content_marks(conversation, deleted=True))
            ledger.bury(db, marks)
        references.remove_trajectories(db, keys)
        ledger.count_deletion(db)
