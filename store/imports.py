"""The history of imports."""

import msgspec
from msgspec.structs import astuple, replace

from store.database import Database, Parameters
from store.errors import NotFoundError
from store.records.imports import FileReport, ImportReport

KEPT_FILE_REPORTS = 500

_FIELDS = ImportReport.__struct_fields__
_decode_files = msgspec.json.Decoder(list[FileReport]).decode


def history(db: Database, limit: int | None = None) -> list[ImportReport]:
    """Newest first."""
    return _select(db, "true ORDER BY id DESC LIMIT ?", [limit])


def get(db: Database, import_id: int) -> ImportReport:
    if not (found := _select(db, "id = ?", [import_id])):
        raise NotFoundError(f"There is no import {import_id}.")
    return found[0]


def begin(db: Database, report: ImportReport, *, is_feed: bool) -> ImportReport:
    """The entry to add to: a feed's for the day, one from this source that was cut short, or a new one."""
    with db.transaction():
        found = _select(
            db,
            "source = ? AND NOT undone AND (NOT finished OR (? AND imported_at::DATE = ?)) ORDER BY id DESC",
            [report.source, is_feed, report.imported_at.date()],
        )
        if found:
            return found[0]
        entry = ImportReport(report.source, report.imported_at, db.new_keys("import")[0])
        db.execute(
            f"INSERT INTO imports ({', '.join(_FIELDS)}) VALUES ({', '.join('?' * len(_FIELDS))})",
            _row(entry),
        )
    return entry


def save(db: Database, report: ImportReport) -> None:
    """A long list of files keeps those that had problems."""
    files = report.files
    if len(files) > KEPT_FILE_REPORTS:
        files = sorted(files, key=lambda file: not (file.rejected or file.note))[:KEPT_FILE_REPORTS]
    changes = dict(zip(_FIELDS, _row(replace(report, files=files)), strict=True))
    import_id = changes.pop("id")
    db.execute(
        f"UPDATE imports SET {', '.join(f'{name} = ?' for name in changes)} WHERE id = ?",
        [*changes.values(), import_id],
    )


def mark_undone(db: Database, import_id: int) -> None:
    db.execute("UPDATE imports SET undone = true WHERE id = ?", [import_id])


def _row(report: ImportReport) -> list[object]:
    return [msgspec.json.encode(v).decode() if isinstance(v, list) else v for v in astuple(report)]


def _select(db: Database, condition: str, parameters: Parameters) -> list[ImportReport]:
    rows = db.dicts(f"SELECT * FROM imports WHERE {condition}", parameters)
    return [replace(ImportReport(**row), files=_decode_files(row["files"])) for row in rows]
