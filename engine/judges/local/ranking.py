"""The local judge's first stage on its own, which puts the likeliest first for any judge."""

from collections.abc import Sequence

from engine.jobs import Progress
from engine.judges.local.index import Scope
from engine.judges.local.indexing import current_index, is_current
from engine.judges.local.question import understand
from engine.judges.local.relevance import admissibility, closeness
from engine.language.embeddings import embed
from engine.language.entailment import entails
from engine.language.network import Floats
from store.database import Database


def rank(db: Database, question: str, keys: Sequence[int], progress: Progress) -> Floats:
    """A score from 0 to 1 for each key. It orders them, and is no probability."""
    index, claim = current_index(db, progress), understand(question)
    return Scope(index, keys).best(closeness(index, claim) * admissibility(claim)[index.kinds])


def prepare(db: Database, progress: Progress) -> None:
    """Bring the index up to date and load the models, so that the next search starts at once."""
    index = current_index(db, progress)
    if index.lexicon.has_models:
        closeness(index, understand("ready"))
        embed(["Ready."], index.lexicon.multilingual)
        entails([("Ready.", "Ready.")], index.lexicon.multilingual)


def is_ready(db: Database) -> bool:
    """Whether this process holds an index of the project as it is now."""
    return is_current(db)
