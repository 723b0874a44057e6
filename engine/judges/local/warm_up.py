"""Getting the local judge ready ahead of a search."""

from engine.judges.local.indexing import current_index
from engine.judges.local.question import understand
from engine.judges.local.relevance import closeness
from engine.models.local.embeddings import embed
from engine.models.local.entailment import entails
from engine.runtime.jobs import Progress
from store.database import Database


def prepare(db: Database, progress: Progress) -> None:
    """Bring the index up to date and load the models, so that the next search starts at once."""
    index = current_index(db, progress)
    if index.lexicon.has_models:
        closeness(index, understand("ready"))
        embed(["Ready."], index.lexicon.multilingual)
        entails([("Ready.", "Ready.")], index.lexicon.multilingual)
