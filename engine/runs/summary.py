"""A run in a sentence or two."""

from engine.models.hosted.pricing import dollars
from engine.text.display import conversations
from store.records.run import RunRecord


def summarise(record: RunRecord) -> str:
    if record.id is None:
        return (
            "Nothing is new since the last run."
            if record.skipped
            else "There are no conversations to read yet."
        )
    changes = {"new": record.created, "reopened": record.reopened, "with new evidence": record.grew}
    board = ", ".join(f"{len(ids):,} {label}" for label, ids in changes.items() if ids) or "no change"
    parts = [
        f"Read {conversations(max(record.read, record.judged))}. Issues: {board}.",
        f"Not judged, and left for the next run: {conversations(record.not_judged)}."
        if record.not_judged
        else "",
        f"Groups left to investigate: {record.not_investigated:,}." if record.not_investigated else "",
        f"Spent: {spending(record)}." if record.spent_tokens else "",
    ]
    return " ".join(filter(None, parts))


def spending(record: RunRecord) -> str:
    return dollars(record.spent_usd) if record.spent_usd else f"{record.spent_tokens:,} tokens"
