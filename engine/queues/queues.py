"""Review queues. A verdict becomes feedback on its trajectory, which the next run takes into account."""

from collections.abc import Mapping, Sequence

from engine.text.names import checked_name
from store import feedback, queues
from store.database import Database
from store.errors import NotFoundError
from store.queues import QueueItem, ReviewVerdict
from store.records.trajectory import Feedback

SCORES: dict[ReviewVerdict | None, float] = {"good": 1.0, "bad": 0.0}


def add_to_queue(db: Database, name: str, keys: Sequence[int]) -> int:
    """Make the queue if need be. Returns how many trajectories are new to it."""
    return queues.add(db, checked_name(name, "queue"), list(keys))


def review(db: Database, name: str, key: int, verdict: ReviewVerdict | None, note: str) -> QueueItem:
    """Set the verdict and the note. With neither, the review is taken back."""
    note = note.strip()
    with db.transaction():
        item(db, name, key)
        queues.set_review(db, name, key, verdict, note)
        label = f"review: {name}"
        given = Feedback(label, SCORES.get(verdict), note, "review") if verdict or note else None
        feedback.set_review(db, key, label, given)
        return item(db, name, key)


def item(db: Database, name: str, key: int) -> QueueItem:
    queues.require(db, name)
    if not (found := queues.items(db, name, [key])):
        raise NotFoundError(f"That conversation is not in the queue {name!r}.")
    return found[0]


def next_unreviewed(verdicts: Mapping[int, ReviewVerdict | None], after: int | None = None) -> int | None:
    """The next trajectory without a verdict, going round to the start."""
    order = list(verdicts)
    if after is not None and after in verdicts:
        at = order.index(after)
        order = order[at + 1 :] + order[:at]
    return next((key for key in order if verdicts[key] is None), None)
