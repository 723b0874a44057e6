"""The Agent Overview as it is stored: lines that keep their identity from one revision to the next."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

Author = Literal["person", "triage", "run"]

WRITTEN = "written:"


class Line(Struct, frozen=True, array_like=True):
    id: str  # says what a generated line is about, such as "tools/search"
    text: str

    @property
    def written(self) -> bool:
        """By a person, so that only a person may change it."""
        return self.id.startswith(WRITTEN)


class Document(Struct):
    lines: list[Line]
    dismissed: list[str] = []  # generated lines that a person deleted or rewrote: they do not come back


class Revision(Struct):
    number: int
    made_at: datetime
    author: Author
    note: str
