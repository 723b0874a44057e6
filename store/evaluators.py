"""Evaluators, one for each issue."""

from store.database import Database


def any_enabled(db: Database) -> bool:
    return bool(db.value("SELECT count(*) FROM evaluators WHERE enabled"))
