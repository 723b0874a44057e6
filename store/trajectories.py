"""Reading trajectories."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from store.database import Database, among
from store.errors import NotFoundError
from store.filters import LISTED_AT, where
from store.records.trajectory import (
    Feedback,
    ToolCall,
    ToolDefinition,
    Trajectory,
    TrajectorySummary,
    Turn,
)

if TYPE_CHECKING:  # an import has no filters, and so need not load pydantic
    from store.records.filters import Filters

Order = Literal["oldest", "newest", "longest", "slowest", "most errors", "worst feedback"]

BATCH_TRAJECTORIES = 1_000
BATCH_CHARS = 30_000_000

_ORDERS: dict[Order, str] = {
    "oldest": f"{LISTED_AT}, key",
    "newest": f"{LISTED_AT} DESC, key DESC",
    "longest": "turn_count DESC, key",
    "slowest": "latency_ms DESC NULLS LAST, key",
    "most errors": "error_count DESC, key",
    "worst feedback": "rating NULLS LAST, key",
}
_RATED = "trajectories LEFT JOIN ratings ON ratings.trajectory = trajectories.key"
_TURN_COLUMNS = ", ".join(Turn.__struct_fields__)

_decode_calls = msgspec.json.Decoder(tuple[ToolCall, ...]).decode
_decode_media = msgspec.json.Decoder(tuple[str, ...]).decode
_decode_definitions = msgspec.json.Decoder(list[ToolDefinition]).decode


def count(db: Database, filters: Filters | None = None) -> int:
    condition, parameters = where(filters)
    return int(db.value(f"SELECT count(*) FROM trajectories WHERE {condition}", parameters))


def keys(db: Database, filters: Filters | None = None, order: Order = "oldest") -> list[int]:
    condition, parameters = where(filters)
    return db.column(f"SELECT key FROM {_RATED} WHERE {condition} ORDER BY {_ORDERS[order]}", parameters)


def summaries(
    db: Database,
    filters: Filters | None = None,
    order: Order = "oldest",
    limit: int | None = None,
    offset: int = 0,
) -> list[TrajectorySummary]:
    condition, parameters = where(filters)
    rows = db.rows(
        f"SELECT {', '.join(TrajectorySummary.__struct_fields__)} FROM {_RATED} WHERE {condition} "
        f"ORDER BY {_ORDERS[order]} LIMIT ? OFFSET ?",
        [*parameters, limit, offset],
    )
    return [TrajectorySummary(*row) for row in rows]


def ids(db: Database, trajectory_keys: Sequence[int]) -> dict[int, str]:
    return dict(db.rows(f"SELECT key, id FROM trajectories WHERE {among('key', trajectory_keys)}"))


def key_of(db: Database, trajectory_id: str) -> int:
    key = db.value("SELECT key FROM trajectories WHERE id = ?", [trajectory_id])
    if key is None:
        raise NotFoundError(f"There is no conversation with the id {trajectory_id!r}.")
    return int(key)


def latest_revision(db: Database) -> int:
    """Rises whenever a trajectory is added, changed or removed, so it can key a cache."""
    return int(db.value("SELECT last FROM counters WHERE name = 'revision'") or 0)


def get(db: Database, key: int) -> Trajectory:
    if not (found := load(db, [key])):
        raise NotFoundError("That conversation is no longer in this project.")
    return found[0]


def load(db: Database, trajectory_keys: Sequence[int]) -> list[Trajectory]:
    """Whole trajectories, in the order asked for. Keys that are gone are left out."""
    owned = among("trajectory", trajectory_keys)
    with db.snapshot():
        heads = db.rows(
            "SELECT id, key, revision, digest, started_at, ended_at, tags, trace_ids, metadata, "
            f"tool_definitions FROM trajectories WHERE {among('key', trajectory_keys)}"
        )
        turns = db.rows(f"SELECT trajectory, position, {_TURN_COLUMNS} FROM turns WHERE {owned}")
        feedback = db.rows(
            f"SELECT trajectory, key, score, comment, source FROM feedback WHERE {owned} ORDER BY ALL"
        )
    found = {row[1]: _trajectory(row) for row in heads}
    turns.sort(key=lambda row: row[:2])  # nearly in order already; in SQL the sort would copy all the text
    for row in turns:
        found[row[0]].turns.append(turn_from_row(row[2:]))
    for key, *fields in feedback:
        found[key].feedback.append(Feedback(*fields))
    return [found[key] for key in trajectory_keys if key in found]


def batches(db: Database, trajectory_keys: Sequence[int], parts: int = 1) -> Iterator[list[Trajectory]]:
    """Whole trajectories in the order asked for, a bounded amount of text at a time, or that in `parts`."""
    sizes = dict(db.rows(f"SELECT key, chars FROM trajectories WHERE {among('key', trajectory_keys)}"))
    batch: list[int] = []
    chars = 0
    for key in trajectory_keys:
        batch.append(key)
        chars += sizes.get(key, 0)
        if len(batch) * parts >= BATCH_TRAJECTORIES or chars * parts >= BATCH_CHARS:
            yield load(db, batch)
            batch, chars = [], 0
    if batch:
        yield load(db, batch)


def _trajectory(row: tuple[Any, ...]) -> Trajectory:
    trajectory = Trajectory(row[0], [], *row[1:-2])
    trajectory.metadata = msgspec.json.decode(row[-2])
    trajectory.tool_definitions = _decode_definitions(row[-1])
    return trajectory


def turn_from_row(row: tuple[Any, ...]) -> Turn:
    turn = Turn(*row)
    calls: Any = turn.tool_calls
    media: Any = turn.media
    turn.tool_calls = _decode_calls(calls) if calls else ()
    turn.media = _decode_media(media) if media else ()
    return turn
