"""What a vendor's reader is given, and what it must offer."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol

from engine.ingest.dialects.history import Histories
from engine.ingest.limits import RefusedError
from engine.ingest.spans import Span
from engine.ingest.values import Json

# What a reader raises where a record has a value of a type that its format does not allow there.
MALFORMED = (ValueError, TypeError, AttributeError, LookupError, OverflowError, RecursionError)


@dataclass
class Reading:
    """The reading of one file, or of a part of it."""

    number: int = 0  # of the record in hand
    histories: Histories = field(default_factory=Histories)
    spans: list[Span] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    conventions: set[str] = field(default_factory=set)

    def each(self, items: Iterable[Any], read: Callable[[Any], None]) -> None:
        """Read the items of an envelope. A bad one is reported, and the rest go in."""
        for item in items:
            try:
                read(item)
            except MALFORMED as error:
                self.reject(error)

    def reject(self, error: Exception) -> None:
        known = isinstance(error, RefusedError)
        self.problems.append(
            str(error) if known else f"A field is missing or has the wrong type ({error!s:.80})."
        )


class Vendor(Protocol):
    """A module of this package. To add a vendor, write one and list it in engine/ingest/reader.py."""

    NAME: str

    def matches(self, record: Json) -> bool: ...

    def read(self, record: Json, reading: Reading) -> None: ...
