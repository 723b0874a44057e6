"""Deleting conversations for good: their rows, quotes of them elsewhere, and the bytes that held them."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from datetime import datetime

from engine.ingest.forget import forget
from engine.runtime.jobs import Progress
from engine.runtime.locks import no_long_work
from engine.safekeeping.quotes import fragments, own_fragments, redact, search_pattern
from store import erasure, evaluators, trajectories
from store.database import Database
from store.errors import NotFoundError, TracesiftError
from store.filters import where
from store.records.filters import Filters

CONVERSATIONS_PER_READ = 500
EVERYDAY_WORD_CONVERSATIONS = 4


def select_conversations(
    db: Database,
    filters: Filters | None,
    ids: Sequence[str] = (),
    older_than: datetime | None = None,
    *,
    everything: bool = False,
) -> list[int]:
    """The keys of those that meet every condition. Having no condition is a mistake, unless it is meant."""
    filters = (filters or Filters()).model_copy()
    filters.ids = [*filters.ids, *ids]
    if older_than:
        filters.until = min(older_than, filters.until or older_than)
    if where(filters) == where(None) and not everything:
        raise TracesiftError("Say which conversations to delete: by id, by filter or by age.")
    if filters.ids:
        known = set(trajectories.ids(db, trajectories.keys(db, Filters(ids=filters.ids))).values())
        if unknown := [name for name in filters.ids if name not in known]:
            raise NotFoundError(f"There is no conversation {unknown[0]!r}. Nothing was deleted.")
    return trajectories.keys(db, filters)


def delete_conversations(db: Database, keys: Sequence[int], progress: Progress) -> int:
    """Returns how many there were. A crash leaves all of them or none, and `erasure.finish` does the rest."""
    with no_long_work(db, progress):
        keys = sorted(trajectories.ids(db, keys))
        if keys:
            secrets = _quoted_only_from(db, keys, progress)
            progress.begin("Deleting")
            with db.transaction():
                forget(db, keys)
                _remove_quotes(db, secrets, progress)
                erasure.begin(db)
        progress.stage = "Rewriting the project file"  # past the point at which it can be stopped
        try:
            erasure.finish(db)
        except TracesiftError as error:
            raise TracesiftError(
                f"The conversations are deleted, but their bytes are still in the file. {error}. "
                "Free as much disk as the project takes, and delete again."
            ) from error
    return len(keys)


def _quoted_only_from(db: Database, keys: Sequence[int], progress: Progress) -> Counter[str]:
    """Fragments of derived text that these conversations have and no other has, with how many have each."""
    derived: set[str] = set()
    for column in erasure.derived_columns(db):
        if not column.is_in(erasure.LONG_LOGS):
            for texts in erasure.values(db, column):
                derived.update(*map(fragments, texts))
    derived -= own_fragments()
    secrets: Counter[str] = Counter()
    for some in _in_steps(keys, "Looking for quotes", progress):
        for text in erasure.conversation_texts(db, some):
            secrets.update(derived.intersection(fragments(text)))
    others = sorted(set(trajectories.keys(db)) - set(keys))
    for some in _in_steps(others, "Checking what other conversations also say", progress):
        if not secrets:
            break
        for text in erasure.conversation_texts(db, some, search_pattern(secrets)):
            for shared in secrets.keys() & fragments(text):
                del secrets[shared]
    return secrets


def _in_steps(keys: Sequence[int], stage: str, progress: Progress) -> Iterator[Sequence[int]]:
    progress.begin(stage, len(keys))
    for start in range(0, len(keys), CONVERSATIONS_PER_READ):
        yield (some := keys[start : start + CONVERSATIONS_PER_READ])
        progress.advance(len(some))


def _remove_quotes(db: Database, secrets: Counter[str], progress: Progress) -> None:
    if not secrets:
        return
    # A person who uses a word that many conversations had is not quoting one.
    distinctive = {
        text for text, count in secrets.items() if " " in text or count < EVERYDAY_WORD_CONVERSATIONS
    }
    before, pattern = evaluators.by_issue(db), search_pattern(secrets)
    for column in erasure.derived_columns(db):
        _redact_column(
            db, column, pattern, distinctive if column.is_in(erasure.PEOPLES_WORDS) else secrets.keys()
        )
    for issue, evaluator in evaluators.by_issue(db).items():
        if issue in before and evaluator.checks != before[issue].checks:
            evaluators.save(db, evaluator.model_copy(update={"enabled": False}))
            progress.note(
                f"The evaluator of issue {issue} quoted deleted text. It is off until you review it."
            )


def _redact_column(db: Database, column: erasure.Column, pattern: str, secrets: Set[str]) -> None:
    edits = {
        text: redacted
        for texts in erasure.values(db, column, pattern)
        for text in texts
        if (redacted := redact(text, secrets)) != text
    }
    if edits:
        erasure.replace_values(db, column, edits)
