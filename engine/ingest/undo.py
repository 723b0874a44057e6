"""Undoing an import: the project becomes what it would be had that import never happened."""

from msgspec import Struct

from engine.ingest.intake import STORED_CHARS_AT_ONCE
from engine.ingest.restitch import Outcome, Restitching, load_stored
from engine.ingest.stitching.conversations import conversations_in
from store import imports, ledger
from store.database import Database
from store.errors import TracesiftError


class UndoReport(Struct):
    id: int
    removed: int
    reverted: int  # conversations that lost what the import added to them
    kept: int  # those that other imports brought as well


def undo_import(db: Database, import_id: int) -> UndoReport:
    """Works through the conversations in steps. If it is cut short, undoing again does the rest."""
    outcome = Outcome()
    with db.exclusive("import"):
        if imports.get(db, import_id).undone:
            raise TracesiftError(f"Import {import_id} is already undone.")
        keys: list[int] = []
        chars = 0
        for key, size in ledger.sizes(db, ledger.brought_by(db, import_id)).items():
            keys.append(key)
            if (chars := chars + size) >= STORED_CHARS_AT_ONCE:
                outcome.include(_take_out(db, import_id, keys))
                keys, chars = [], 0
        outcome.include(_take_out(db, import_id, keys))
        imports.mark_undone(db, import_id)
    return UndoReport(import_id, len(outcome.removed), len(outcome.updated), len(outcome.unchanged))


def _take_out(db: Database, import_id: int, keys: list[int]) -> Outcome:
    while True:
        deletions = ledger.deletions(db)
        stored, conversations = load_stored(db, keys), []
        for each in stored:
            for span in each.records:
                span.imports = tuple(number for number in span.imports if number != import_id)
            conversations += conversations_in(span for span in each.records if span.imports)
        restitching = Restitching.of(conversations, stored)
        with db.transaction():
            if ledger.deletions(db) == deletions:
                return restitching.write(db)
