"""Writing trajectories, in bulk."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any

import msgspec
from msgspec.structs import astuple

from store.clock import now
from store.database import Database, among
from store.records.trajectory import Trajectory, Turn

REQUEST_PREVIEW_CHARS = 200

_encode = msgspec.json.Encoder(order="deterministic").encode


def write(db: Database, trajectories: Sequence[Trajectory], replaced: Sequence[int]) -> None:
    """They have their keys and digests, and `replaced` are in the project already. Sets their revision."""
    with db.transaction():
        imported_at = {}
        if replaced:
            wanted = among("key", replaced)
            imported_at = dict(db.rows(f"SELECT key, imported_at FROM trajectories WHERE {wanted}"))
            db.execute(f"DELETE FROM trajectories WHERE {wanted}")
            db.execute(f"DELETE FROM turns WHERE {among('trajectory', replaced)}")
            db.execute(f"DELETE FROM feedback WHERE source = 'import' AND {among('trajectory', replaced)}")
        revision, moment = db.new_keys("revision")[0], now()
        for trajectory in trajectories:
            trajectory.revision = revision
        db.append("trajectories", (_row(t, imported_at.get(t.key, moment)) for t in trajectories))
        db.append("turns", (_turn_row(t.key, *placed) for t in trajectories for placed in enumerate(t.turns)))
        db.append(
            "feedback",
            (
                (t.key, entry.key, entry.score, entry.comment, entry.source)
                for t in trajectories
                for entry in t.feedback
                if entry.source == "import"
            ),
        )


def taken_ids(db: Database, names: Collection[str]) -> set[str]:
    """The ids in use that are one of those names, with or without a suffix."""
    return set(
        db.column(
            "WITH wanted AS (SELECT unnest(from_json(?, '[\"VARCHAR\"]')) AS name) SELECT id FROM trajectories "
            "WHERE id IN (FROM wanted) OR (contains(id, '~') AND regexp_replace(id, '~\\d+$', '') IN (FROM wanted))",
            [_encode(list(names)).decode()],
        )
    )


def digest(trajectory: Trajectory) -> str:
    """Equal for trajectories that a judge could not tell apart."""
    content = [
        (turn.key, turn.role, len(turn.text), turn.thinking, turn.tool_calls, turn.tool_name, turn.failed)
        for turn in trajectory.turns
    ]
    texts = "".join([turn.text for turn in trajectory.turns])  # apart, as escaping them takes long
    return hashlib.sha256(_encode(content) + texts.encode()).hexdigest()[:24]


def _row(trajectory: Trajectory, imported_at: datetime) -> tuple[Any, ...]:
    turns = trajectory.turns
    calls = [call.name for turn in turns for call in turn.tool_calls]
    return (
        trajectory.key,
        trajectory.id,
        trajectory.revision,
        trajectory.digest,
        trajectory.started_at,
        trajectory.ended_at,
        imported_at,
        trajectory.request[:REQUEST_PREVIEW_CHARS],
        len(turns),
        len(calls),
        sum(turn.failed for turn in turns),
        sum(len(turn.text) for turn in turns),
        _total(turn.latency_ms for turn in turns if not turn.agent),
        _total(turn.input_tokens for turn in turns),
        _total(turn.output_tokens for turn in turns),
        sorted({turn.model for turn in turns if turn.model}),
        sorted(set(calls)),
        trajectory.tags,
        trajectory.trace_ids,
        _encode(trajectory.metadata).decode(),
        _encode(trajectory.tool_definitions).decode(),
    )


def _total(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None


def _turn_row(trajectory_key: int, position: int, turn: Turn) -> list[Any]:
    row = [trajectory_key, position, *astuple(turn)]
    row[_CALLS_COLUMN] = msgspec.json.encode(turn.tool_calls).decode() if turn.tool_calls else None
    row[_MEDIA_COLUMN] = msgspec.json.encode(turn.media).decode() if turn.media else None
    return row


_CALLS_COLUMN = 2 + Turn.__struct_fields__.index("tool_calls")
_MEDIA_COLUMN = 2 + Turn.__struct_fields__.index("media")
