"""Keeping a project's index up to date, in its file and in memory."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from engine.judges.local.index import Index
from engine.judges.local.index_rows import Row, make_rows
from engine.judges.local.lexicon import Lexicon, model_lexicon
from engine.judges.local.method import index_method, obtain_models
from engine.models.local.project_language import is_multilingual
from engine.runtime.jobs import Progress
from engine.runtime.versions import NO_MODEL
from engine.runtime.workers import spread
from store import search_index, trajectories
from store.database import Database

LOAD_BATCH = 2_000
WAIT_SECONDS = 0.2

_WORDS_ALONE = Lexicon()


@dataclass
class _Held:
    """What this process holds of one project."""

    index: Index | None = None
    revision: int = -1
    updating: threading.Lock = field(default_factory=threading.Lock)


_held: dict[Database, _Held] = {}


def choose_lexicon(multilingual: bool, progress: Progress) -> Lexicon:
    return _WORDS_ALONE if obtain_models(multilingual, progress) == NO_MODEL else model_lexicon(multilingual)


def current_index(db: Database, progress: Progress) -> Index:
    held = _held.setdefault(db, _Held())
    while not held.updating.acquire(timeout=WAIT_SECONDS):
        progress.check()
    try:
        revision = trajectories.latest_revision(db)
        lexicon = choose_lexicon(is_multilingual(db), progress)
        if held.index is None or held.index.lexicon is not lexicon or revision != held.revision:
            held.index = _updated(db, held.index, lexicon, progress)
            held.revision = revision
        return held.index
    finally:
        held.updating.release()


def _updated(db: Database, index: Index | None, lexicon: Lexicon, progress: Progress) -> Index:
    method = index_method(lexicon.models)
    digests = search_index.digests(db)
    if keys := search_index.unindexed(db, method):
        progress.begin("Indexing conversations", len(keys))
        for rows in spread(partial(make_rows, lexicon), trajectories.batches(db, keys, parts=4)):
            search_index.save(db, method, rows)
            progress.advance(len(rows))
    if index is None or index.lexicon is not lexicon or index.digests.keys() - digests.keys():
        index = Index(lexicon)  # after a deletion, start afresh, so that none of its text is held on to
    changed = [key for key, digest in digests.items() if index.digests.get(key) != digest]
    return index.with_rows(_stored_rows(db, method, changed, progress)) if changed else index


def _stored_rows(db: Database, method: str, keys: Sequence[int], progress: Progress) -> Iterator[list[Row]]:
    for start in range(0, len(keys), LOAD_BATCH):
        progress.check()
        yield sorted(search_index.load(db, method, keys[start : start + LOAD_BATCH]))
