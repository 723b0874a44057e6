"""Whether a project needs the multilingual models."""

from collections.abc import Iterable
from functools import lru_cache

from engine.text.language import is_foreign, is_plainly_english
from store import search_index, trajectories
from store.database import Database

SAMPLE_CONVERSATIONS = 300
FOREIGN_SHARE = 0.2


def is_multilingual(db: Database) -> bool:
    """True where a fifth or more of the conversations are not in English."""
    return _is_multilingual_at(db, trajectories.latest_revision(db))


@lru_cache(16)
def _is_multilingual_at(db: Database, revision: int) -> bool:
    return needs_multilingual(search_index.sample_dialogue(db, SAMPLE_CONVERSATIONS))


def needs_multilingual(texts: Iterable[str]) -> bool:
    texts = list(texts)
    unclear = [text for text in texts if not is_plainly_english(text)]
    if len(unclear) < FOREIGN_SHARE * len(texts):
        return False
    verdicts = list(map(is_foreign, unclear))
    return verdicts.count(True) >= max(1, FOREIGN_SHARE * (len(texts) - verdicts.count(None)))
