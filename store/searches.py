"""Saved searches. Every search that is asked is saved, once per question, judge and filters."""

from typing import Any

from store.clock import now
from store.database import Database
from store.errors import NotFoundError
from store.records.filters import Filters
from store.records.search import SavedSearch, Search


def save(db: Database, search: Search, matches: int, candidates: int) -> SavedSearch:
    with db.transaction():
        known = find(db, search)
        search_id, name = (known.id, known.name) if known else (db.new_keys("search")[0], "")
        db.execute("DELETE FROM searches WHERE id = ?", [search_id])
        db.append(
            "searches", [(search_id, name, *_identity(search), search.quick, now(), matches, candidates)]
        )
        return get(db, search_id)


def find(db: Database, search: Search) -> SavedSearch | None:
    return next(iter(_select(db, "question = ? AND judge = ? AND filters = ?", _identity(search))), None)


def get(db: Database, search_id: int) -> SavedSearch:
    if not (found := _select(db, "id = ?", [search_id])):
        raise NotFoundError(f"There is no saved search {search_id}.")
    return found[0]


def list_searches(db: Database) -> list[SavedSearch]:
    """Named ones first, then the latest."""
    return _select(db, "true", [])


def rename(db: Database, search_id: int, name: str) -> SavedSearch:
    db.execute("UPDATE searches SET name = ? WHERE id = ?", [" ".join(name.split()), search_id])
    return get(db, search_id)


def delete(db: Database, search_id: int) -> SavedSearch:
    """Its verdicts and marks stay, for whoever asks the question again."""
    with db.transaction():
        search = get(db, search_id)
        db.execute("DELETE FROM searches WHERE id = ?", [search_id])
    return search


def _identity(search: Search) -> list[str]:
    return [search.question, search.judge, search.filters.model_dump_json(exclude_defaults=True)]


def _select(db: Database, condition: str, parameters: list[Any]) -> list[SavedSearch]:
    rows = db.dicts(f"SELECT * FROM searches WHERE {condition} ORDER BY name = '', asked_at DESC", parameters)
    return [
        SavedSearch.model_validate(row | {"filters": Filters.model_validate_json(row["filters"])})
        for row in rows
    ]
