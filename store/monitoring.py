"""What every import asks about evaluators. Apart from their records, which are slow to load."""

from store.database import Database


def any_enabled(db: Database) -> bool:
    return bool(db.value("SELECT count(*) FROM evaluators WHERE enabled"))
