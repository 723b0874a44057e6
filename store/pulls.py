"""What pulls and watches remember between rounds."""

from collections.abc import Mapping
from datetime import datetime

from pydantic import BaseModel, Field

from store.database import Database


class Bookmark(BaseModel):
    """Where the next pull of a remote project starts."""

    runs_from: datetime
    feedback_from: datetime
    window: tuple[datetime, datetime] | None = None  # the one that is being paged through
    cursor: str | None = None  # its next page
    unfinished: dict[str, datetime] = {}  # runs that had not ended, with their start times


class WatchPlan(BaseModel):
    folders: list[str] = []
    langsmith_project: str = ""
    every_seconds: float = Field(default=300, gt=0)
    batch: bool = False


def bookmark(db: Database, source: str) -> Bookmark | None:
    saved = db.value("SELECT bookmark FROM pulls WHERE source = ?", [source])
    return Bookmark.model_validate_json(saved) if saved else None


def save_bookmark(db: Database, source: str, mark: Bookmark) -> None:
    db.append("pulls", [(source, mark.model_dump_json())], upsert=True)


def file_stamps(db: Database) -> dict[str, str]:
    return dict(db.rows("FROM watched_files"))


def save_file_stamps(db: Database, stamps: Mapping[str, str]) -> None:
    db.append("watched_files", stamps.items(), upsert=True)


def watch_plan(db: Database) -> WatchPlan:
    return WatchPlan.model_validate_json(db.value("FROM watch_plan") or "{}")


def save_watch_plan(db: Database, plan: WatchPlan) -> None:
    with db.transaction():
        db.execute("DELETE FROM watch_plan")
        db.append("watch_plan", [(plan.model_dump_json(),)])


def last_announced(db: Database) -> int | None:
    """An action's id; None while no webhook is in use."""
    action: int | None = db.value("FROM announcements")
    return action


def set_last_announced(db: Database, action: int | None) -> None:
    with db.transaction():
        db.execute("DELETE FROM announcements")
        if action is not None:
            db.append("announcements", [(action,)])
