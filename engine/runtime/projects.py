"""Where projects live: one DuckDB file each, under TRACESIFT_HOME."""

import os
import re
from pathlib import Path

import platformdirs

from engine.runtime.locks import idle
from store import backup
from store.database import Database
from store.errors import NotFoundError, TracesiftError

DEFAULT_PROJECT = "default"
SUFFIX = ".duckdb"
VALID_NAME = re.compile(r"\w(?:[\w -]{0,62}\w)?")


def home() -> Path:
    return Path(os.environ.get("TRACESIFT_HOME") or platformdirs.user_data_dir("tracesift")).expanduser()


def cache_folder() -> Path:
    """For downloaded and derived models, which hold nothing from any project."""
    return Path(os.environ.get("TRACESIFT_CACHE") or platformdirs.user_cache_dir("tracesift")).expanduser()


def project_names() -> list[str]:
    return sorted(path.stem for path in home().glob(f"*{SUFFIX}"))


def project_path(name: str) -> Path:
    if not VALID_NAME.fullmatch(name):
        raise TracesiftError(
            f"{name!r} cannot name a project. Use up to 64 letters, digits, spaces, hyphens or underscores."
        )
    return home() / f"{name}{SUFFIX}"


def is_project_file(path: Path) -> bool:
    """Never read one as a plain file: closing it would drop DuckDB's lock on it."""
    return SUFFIX in path.resolve().suffixes


def open_project(name: str = DEFAULT_PROJECT, *, create: bool = False) -> Database:
    """Only the default project is made unasked, so that a mistyped name is an error, not an empty project."""
    path = project_path(name)
    db = Database.at(path)
    if not path.exists():
        if not create and name != DEFAULT_PROJECT:
            known = ", ".join(project_names()) or "none yet"
            raise NotFoundError(f"There is no project named {name!r}. Projects: {known}.")
        home().mkdir(mode=0o700, parents=True, exist_ok=True)
        with db.cursor():
            pass
    return db


def delete_project(name: str) -> None:
    """Remove the project's file and whatever lies beside it under its name."""
    db = open_project(name)
    with idle(db):
        backup.remove(db)
    for part in db.path.parent.glob(f"{db.path.name}*"):
        if part.suffix in backup.LOCK_SUFFIXES:
            part.unlink(missing_ok=True)
