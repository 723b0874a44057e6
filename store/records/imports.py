"""What an import did."""

from datetime import datetime

from msgspec import Struct


class Rejection(Struct):
    line: int | None  # or the record's number, in a file that has no lines; None for the whole file
    reason: str


class FileReport(Struct):
    name: str
    formats: list[str] = []
    records: int = 0  # those that were taken
    rejected: int = 0
    rejections: list[Rejection] = []  # the first few
    note: str = ""  # why the file gave no messages, and what to do about it


class ImportReport(Struct):
    """`added`, `updated` and `unchanged` count conversations; `rejected` counts records."""

    source: str
    imported_at: datetime
    id: int = 0  # 0 where nothing was stored, so that there is nothing to undo
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: int = 0
    forgotten: int = 0  # conversations left out because they were deleted earlier
    files: list[FileReport] = []
    finished: bool = False
    undone: bool = False

    @property
    def state(self) -> str:
        return "undone" if self.undone else "finished" if self.finished else "unfinished"
