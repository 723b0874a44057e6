"""Choosing conversations by filters or by a saved search."""

from engine.runtime.jobs import Progress
from store import issues, searches, trajectories
from store.database import Database
from store.errors import NotFoundError, TracesiftError
from store.records.filters import Filters
from store.records.search import SavedSearch, Search


def select(
    db: Database, filters: Filters | None, search: str | None, progress: Progress
) -> dict[int, list[int]]:
    """{trajectory key: turn keys} of what passes the filters and, if one is named, matches the saved search."""
    if filters and filters.issue is not None and (merged := issues.get(db, filters.issue).merged_into):
        raise TracesiftError(f"Issue {filters.issue} was merged into issue {merged}. Use that one.")
    keys = trajectories.keys(db, filters)
    if search is None:
        return {key: [] for key in keys}
    wanted = set(keys)
    return {
        key: turns for key, turns in matches(db, saved_search(db, search), progress).items() if key in wanted
    }


def saved_search(db: Database, name: str) -> SavedSearch:
    """By its id, its name or its question."""
    name = " ".join(name.split())
    for saved in searches.list_searches(db):
        if name and name in (str(saved.id), saved.name, saved.question):
            return saved
    raise NotFoundError(f"There is no saved search {name!r}. Search for it first.")


def matches(db: Database, saved: SavedSearch, progress: Progress) -> dict[int, list[int]]:
    """A hosted search gives the matches that were already paid for, and sends nothing."""
    from engine.search.ranking import ranked, selection
    from engine.search.search import preview, run_search

    search = Search(**{field: getattr(saved, field) for field in Search.model_fields})
    results = run_search(db, search, progress) if search.judge == "local" else preview(db, search)[0]
    return selection([hit for hit in ranked(db, results) if hit.outcome == "match"])
