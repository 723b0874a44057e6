"""Datasets: named sets of examples, which point at their trajectories and copy no text."""

from collections.abc import Sequence
from typing import Any

import msgspec

from store.clock import now
from store.database import Database, among
from store.errors import NotFoundError
from store.records.example import Assertion, DatasetEntry

_decode_assertions = msgspec.json.Decoder(list[Assertion]).decode


def names(db: Database) -> list[str]:
    return db.column("SELECT name FROM datasets ORDER BY name")


def listing(db: Database) -> list[dict[str, Any]]:
    return db.dicts(
        "SELECT name, count(DISTINCT trajectory) AS examples, created_at "
        "FROM datasets LEFT JOIN dataset_entries ON dataset = name GROUP BY ALL ORDER BY name"
    )


def require(db: Database, name: str) -> None:
    if name not in (known := names(db)):
        raise NotFoundError(
            f"There is no dataset named {name!r}. Datasets: {', '.join(known) or 'none yet'}."
        )


def keys(db: Database, name: str) -> list[int]:
    """Its trajectories, in the order in which they were added."""
    require(db, name)
    return db.column(
        "SELECT trajectory FROM dataset_entries WHERE dataset = ? GROUP BY trajectory ORDER BY min(place)",
        [name],
    )


def entries(db: Database, name: str, trajectory_keys: Sequence[int]) -> dict[int, list[DatasetEntry]]:
    found: dict[int, list[DatasetEntry]] = {}
    for key, source, issue, turns, input_end, assertions in db.rows(
        "SELECT trajectory, source, issue, turns, input_end, assertions FROM dataset_entries "
        f"WHERE dataset = ? AND {among('trajectory', trajectory_keys)} ORDER BY place",
        [name],
    ):
        entry = DatasetEntry(key, source, issue, turns, input_end, _decode_assertions(assertions))
        found.setdefault(key, []).append(entry)
    return found


def add(db: Database, name: str, new: Sequence[DatasetEntry]) -> int:
    """Make the dataset if need be. Returns how many trajectories it did not hold before."""
    with db.transaction():
        db.execute("INSERT OR IGNORE INTO datasets VALUES (?, ?)", [name, now()])
        held = set(db.rows("SELECT trajectory, source FROM dataset_entries WHERE dataset = ?", [name]))
        wanted = among("key", (entry.trajectory for entry in new))
        stored = set(db.column(f"SELECT key FROM trajectories WHERE {wanted}"))
        new = [e for e in new if e.trajectory in stored and (e.trajectory, e.source) not in held]
        db.append(
            "dataset_entries",
            [
                (name, e.trajectory, e.source, e.issue, e.turns, e.input_end, _json(e.assertions), place)
                for e, place in zip(new, db.new_keys("dataset_entry", len(new)), strict=True)
            ],
        )
    return len({entry.trajectory for entry in new} - {key for key, _ in held})


def edit(
    db: Database, name: str, trajectory: int, input_end: int | None, assertions: list[Assertion]
) -> None:
    db.execute(
        "UPDATE dataset_entries SET input_end = ?, assertions = ? WHERE dataset = ? AND trajectory = ?",
        [input_end, _json(assertions), name, trajectory],
    )


def edit_from_issues(
    db: Database, issues: Sequence[int], trajectory: int, input_end: int | None, assertions: list[Assertion]
) -> None:
    """Change an example in every dataset that took it from one of those issues."""
    db.execute(
        f"UPDATE dataset_entries SET input_end = ?, assertions = ? WHERE {among('issue', issues)} "
        "AND trajectory = ?",
        [input_end, _json(assertions), trajectory],
    )


def remove_from_issues(db: Database, issues: Sequence[int], trajectory_keys: Sequence[int]) -> None:
    db.execute(
        f"DELETE FROM dataset_entries WHERE {among('issue', issues)} AND {among('trajectory', trajectory_keys)}"
    )


def remove(db: Database, name: str, trajectory_keys: Sequence[int]) -> None:
    require(db, name)
    db.execute(
        f"DELETE FROM dataset_entries WHERE dataset = ? AND {among('trajectory', trajectory_keys)}", [name]
    )


def delete(db: Database, name: str) -> None:
    with db.transaction():
        require(db, name)
        db.execute("DELETE FROM dataset_entries WHERE dataset = ?", [name])
        db.execute("DELETE FROM datasets WHERE name = ?", [name])


def _json(assertions: list[Assertion]) -> str:
    return msgspec.json.encode(assertions).decode()
