"""Parts of a trajectory, for showing one of any size at the same cost."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from store.database import Database, among
from store.records.trajectory import Feedback, Turn
from store.trajectories import turn_from_row

TEXT_CHARS = 20_000

_CLIPPED = ", ".join(
    f"left({name}, {TEXT_CHARS})" if name in ("text", "thinking") else name for name in Turn.__struct_fields__
)
_SIZE = "length(text) + length(thinking) + coalesce(length(tool_calls), 0)"


class PlacedTurn(NamedTuple):
    """A turn whose text may be cut short. `chars` is the full length of that text."""

    trajectory: int
    position: int
    chars: int
    turn: Turn


class Stretch(NamedTuple):
    """One turn of a skeleton, or several neighbours where the trajectory is long."""

    first: int
    last: int
    role: str
    tool_name: str | None
    latency_ms: float | None
    chars: int
    failed: bool


class Context(NamedTuple):
    """What is known about a trajectory beside its turns and summary."""

    metadata: dict[str, Any]
    traces: int
    feedback: list[Feedback]
    evidence: dict[int, list[int]]  # turn keys by issue


def at(db: Database, positions: Mapping[int, Sequence[int]]) -> list[PlacedTurn]:
    """The turns at those positions of each trajectory, in order."""
    # One scan each: given a list of scattered keys, DuckDB decompresses all the text that lies near them.
    scans = " UNION ALL ".join(
        f"SELECT trajectory, position, length(text), {_CLIPPED} FROM turns "
        f"WHERE trajectory = {int(key)} AND {among('position', places)}"
        for key, places in positions.items()
    )
    rows = db.rows(f"{scans} ORDER BY 1, 2") if scans else []
    return [PlacedTurn(row[0], row[1], row[2], turn_from_row(row[3:])) for row in rows]


def whole(db: Database, trajectory: int, position: int) -> Turn | None:
    rows = db.rows(
        f"SELECT {', '.join(Turn.__struct_fields__)} FROM turns WHERE trajectory = ? AND position = ?",
        [trajectory, position],
    )
    return turn_from_row(rows[0]) if rows else None


def positions_of(db: Database, turn_keys: Mapping[int, Sequence[int]]) -> dict[int, list[int]]:
    """Where each trajectory's turns stand now, in the order of their keys. A turn that is gone is left out."""
    wanted = {key for keys in turn_keys.values() for key in keys}
    rows = db.rows(
        f"SELECT trajectory, key, position FROM turns WHERE {among('trajectory', turn_keys)} AND {among('key', wanted)}"
    )
    places = {(trajectory, key): position for trajectory, key, position in rows}
    return {
        trajectory: [places[trajectory, key] for key in keys if (trajectory, key) in places]
        for trajectory, keys in turn_keys.items()
    }


def keys_at(db: Database, trajectory: int, positions: Sequence[int]) -> list[int]:
    """The keys of the turns at those positions, in the same order, each once."""
    keys = dict(
        db.rows(
            f"SELECT position, key FROM turns WHERE trajectory = ? AND {among('position', positions)}",
            [trajectory],
        )
    )
    return [keys[position] for position in dict.fromkeys(positions) if position in keys]


def context(db: Database, trajectory: int) -> Context:
    ((metadata, traces),) = db.rows(
        "SELECT metadata, len(trace_ids) FROM trajectories WHERE key = ?", [trajectory]
    )
    feedback = db.rows(
        "SELECT key, score, comment, source FROM feedback WHERE trajectory = ? ORDER BY ALL", [trajectory]
    )
    evidence = db.rows(
        "SELECT issue, turns FROM evidence WHERE trajectory = ? AND NOT removed ORDER BY issue", [trajectory]
    )
    return Context(
        msgspec.json.decode(metadata), traces, [Feedback(*row) for row in feedback], dict(evidence)
    )


def length(db: Database, trajectory: int) -> int:
    return int(db.value("SELECT turn_count FROM trajectories WHERE key = ?", [trajectory]) or 0)


def failed_positions(db: Database, trajectory: int) -> list[int]:
    return db.column("SELECT position FROM turns WHERE trajectory = ? AND failed ORDER BY 1", [trajectory])


def find(db: Database, trajectory: int, text: str) -> list[int]:
    """Positions of the turns that hold this text, whatever its case."""
    return db.column(
        "SELECT position FROM turns WHERE trajectory = $1 AND (contains(lower(text), lower($2)) "
        "OR contains(lower(thinking), lower($2)) OR contains(lower(array_to_string("
        "(tool_calls ->> '$[*].name') || json_extract(tool_calls, '$[*].args')::VARCHAR[], ' ')), lower($3))) "
        "ORDER BY position",
        [trajectory, text, msgspec.json.encode(text).decode()[1:-1]],
    )


def enclosing_calls(db: Database, trajectory: int) -> dict[str, str]:
    """For each call by which a sub-agent ran another, the call that ran the first."""
    return dict(
        db.rows(
            "SELECT call_id, parent_call_id FROM turns WHERE trajectory = $1 AND parent_call_id IS NOT NULL "
            "AND call_id IN (SELECT parent_call_id FROM turns WHERE trajectory = $1)",
            [trajectory],
        )
    )


def skeleton(db: Database, trajectory: int, turns_per_stretch: int) -> list[Stretch]:
    """A stretch takes the role and tool of its largest turn."""
    rows = db.rows(
        "SELECT min(position), max(position), arg_max(role, size), arg_max_null(tool_name, size), "
        "sum(latency_ms), sum(size), bool_or(failed) "
        f"FROM (SELECT position, role, tool_name, latency_ms, failed, {_SIZE} AS size "
        "FROM turns WHERE trajectory = ?) GROUP BY position // ? ORDER BY 1",
        [trajectory, turns_per_stretch],
    )
    return [Stretch(*row) for row in rows]
