"""A backup is a zip file: the project's file, whose checksum the zip keeps, and a note of what it is."""

import os
import zipfile
import zlib
from datetime import datetime
from pathlib import Path
from typing import IO, Literal

from pydantic import BaseModel, ValidationError

from engine.runtime.jobs import Progress
from engine.runtime.locks import no_long_work
from engine.runtime.projects import home, project_path
from store import backup, erasure, trajectories
from store.clock import now
from store.database import Database
from store.errors import TracesiftError

PROJECT_MEMBER = "project.duckdb"
LABEL_MEMBER = "backup.json"
MAX_LABEL_BYTES = 1 << 16


class Label(BaseModel):
    format: Literal["tracesift-backup-1"] = "tracesift-backup-1"
    project: str
    made_at: datetime
    conversations: int


def backup_name(db: Database) -> str:
    return f"{db.name}-{now():%Y%m%d-%H%M%S}.tracesift.zip"


def write_backup(db: Database, out: IO[bytes]) -> Label:
    erasure.finish(db)
    label = Label(project=db.name, made_at=now(), conversations=trajectories.count(db))
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr(LABEL_MEMBER, label.model_dump_json())
        with archive.open(PROJECT_MEMBER, "w", force_zip64=True) as member:
            backup.copy_out(db, member)
    return label


def save_backup(db: Database, path: Path) -> tuple[Path, Label]:
    """Write a backup to a new file, or into a folder. It appears under its name only once it is whole."""
    if path.is_dir():
        path /= backup_name(db)
    if path.exists():
        raise TracesiftError(f"{path} already exists. Name a new file, or a folder.")
    if not path.parent.is_dir():
        raise TracesiftError(f"There is no folder {path.parent}.")
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.touch(mode=0o600)
        with partial.open("wb") as out:
            label = write_backup(db, out)
            out.flush()
            os.fsync(out.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return path, label


def restore_backup(
    source: Path | IO[bytes], name: str | None, progress: Progress, *, replace: bool = False
) -> tuple[Database, Label]:
    """Restore under `name`, or else the project's old name. Nothing changes unless the backup is sound."""
    try:
        with zipfile.ZipFile(source) as archive:
            with archive.open(LABEL_MEMBER) as member:
                label = Label.model_validate_json(member.read(MAX_LABEL_BYTES))
            db = Database.at(project_path(name or label.project))
            if db.path.exists() and not replace:
                raise TracesiftError(
                    f"There is already a project named {db.name!r}. Restore under another name, or replace it."
                )
            home().mkdir(mode=0o700, parents=True, exist_ok=True)
            with no_long_work(db, progress, "import", "pull"), archive.open(PROJECT_MEMBER) as member:
                progress.begin("Checking and restoring the backup")
                backup.copy_in(db, member, replace=replace)
    except ValidationError as error:
        raise TracesiftError("This is not a backup, or a newer Tracesift made it.") from error
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, UnicodeError) as error:
        raise TracesiftError(
            "This is not a Tracesift backup, or it is damaged. Nothing was changed."
        ) from error
    return db, label
