"""Filtering and sorting the board."""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from typing import Any

from store.records.issue import BoardRow
from store.vocabulary import SEVERITIES

ORDERS: dict[str, Callable[[BoardRow], Any]] = {  # highest first
    "severity": lambda row: (SEVERITIES.index(row.issue.severity), row.count),
    "count": lambda row: row.count,
    "last-seen": lambda row: row.last_seen or datetime.min,
    "newest": lambda row: row.issue.id,
}


def arrange(
    rows: Sequence[BoardRow],
    order: str,
    *,
    statuses: Collection[str] = (),
    severities: Collection[str] = (),
    categories: Collection[str] = (),
    tags: Collection[str] = (),
    words: str = "",
) -> list[BoardRow]:
    """The rows that meet every condition given. A list is met by any of its values."""
    kept = [
        row
        for row in rows
        if (not statuses or row.issue.status in statuses)
        and (not severities or row.issue.severity in severities)
        and (not categories or row.issue.category in categories)
        and (not tags or any(tag in tags for tag in row.issue.tags))
        and all(word in f"#{row.issue.id} {row.issue.name}".casefold() for word in words.casefold().split())
    ]
    return sorted(kept, key=ORDERS[order], reverse=True)
