"""Turning a search into an evaluator."""

from engine.evaluators.evaluators import from_search
from engine.search.ranking import matches, ranked, selection
from engine.search.results import Results
from store import searches
from store.database import Database
from store.records.issue import Issue


def make_evaluator(db: Database, results: Results) -> Issue:
    """An issue with the matches as evidence, whose evaluator asks the question of new conversations."""
    saved = searches.find(db, results.search)
    found = selection(matches(ranked(db, results)))
    return from_search(db, results.search.question, found, saved.name if saved else None)
