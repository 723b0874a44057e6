"""An issue's evidence. Each source's claim on a conversation is a sighting; evidence is their sum."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from store.clock import now
from store.database import Database, among
from store.records.issue import Evidence, EvidenceSource

Slot = tuple[int, int, str | None]  # the home issue, the trajectory, and the finding's signature
Places = dict[tuple[int, str | None], list[int]]  # by trajectory and signature, the turn keys


class Sighting(NamedTuple):
    turns: list[int]
    failing: list[int]
    reason: str


class StoredSighting(NamedTuple):
    key: int
    sighting: Sighting
    added_at: datetime
    outdated: bool  # its conversation has changed since
    removed: bool  # by a person, as a counter-example or in a split


def of_issue(
    db: Database,
    issue_id: int,
    *,
    removed: bool = False,
    limit: int | None = None,
    offset: int = 0,
    trajectories: Sequence[int] | None = None,
) -> list[Evidence]:
    """One entry a conversation, the latest first. With `removed`, the counter-examples instead."""
    with db.snapshot():
        keys = trajectories
        if keys is None:
            keys = trajectories_of(db, issue_id, removed=removed, limit=limit, offset=offset)
        rows = db.dicts(
            "SELECT issue, trajectory, turns, reason, source, signature, removed, happened_at "
            f"FROM placed_sightings WHERE issue = ? AND removed = ? AND {among('trajectory', keys)} "
            "ORDER BY source = 'evaluator', source = 'run', key",
            [issue_id, removed],
        )
    found: dict[int, Evidence] = {}
    for row in rows:
        if known := found.get(row["trajectory"]):
            known.turns = list(dict.fromkeys(known.turns + row["turns"]))
            known.reason = known.reason or row["reason"]
            known.signature = known.signature or row["signature"]
            known.happened_at = max(filter(None, [known.happened_at, row["happened_at"]]), default=None)
        else:
            found[row["trajectory"]] = Evidence(**row)
    return [found[key] for key in keys if key in found]


def trajectories_of(
    db: Database, issue_id: int, *, removed: bool = False, limit: int | None = None, offset: int = 0
) -> list[int]:
    return db.column(
        "SELECT trajectory FROM evidence WHERE issue = ? AND removed = ? "
        "ORDER BY happened_at DESC NULLS LAST, trajectory DESC LIMIT ? OFFSET ?",
        [issue_id, removed, limit, offset],
    )


def counts(db: Database) -> dict[int, int]:
    return dict(db.rows("SELECT issue, count(*) FROM evidence WHERE NOT removed GROUP BY issue"))


def trace_ids(db: Database) -> dict[int, list[str]]:
    """For each issue, the ids of the conversations that show it."""
    return dict(
        db.rows(
            "SELECT issue, list(id ORDER BY key) FROM evidence JOIN trajectories ON key = trajectory "
            "WHERE NOT removed GROUP BY issue"
        )
    )


def issues_of(db: Database, trajectory: int) -> dict[int, list[int]]:
    """The issues that this conversation is evidence of, with the turn keys that show each."""
    return dict(
        db.rows(
            "SELECT issue, turns FROM evidence WHERE trajectory = ? AND NOT removed ORDER BY issue",
            [trajectory],
        )
    )


def overlaps(db: Database) -> dict[tuple[int, int], int]:
    """For pairs of issues, the lower id first: in how many conversations both point at one turn."""
    rows = db.rows(
        "WITH live AS (SELECT issue, trajectory, turns FROM placed_sightings WHERE NOT removed) "
        "SELECT a.issue, b.issue, count(DISTINCT trajectory) FROM live a JOIN live b USING (trajectory) "
        "WHERE a.issue < b.issue AND (list_has_any(a.turns, b.turns) OR a.turns = [] OR b.turns = []) GROUP BY ALL"
    )
    return {(first, second): count for first, second, count in rows}


def happened_after(db: Database, issue_id: int, moment: datetime) -> bool:
    """Whether there is evidence that both happened and arrived after that moment."""
    return bool(
        db.value(
            "SELECT count(*) FROM placed_sightings "
            "WHERE issue = ? AND NOT removed AND happened_at > ? AND added_at > ?",
            [issue_id, moment, moment],
        )
    )


def removal_counts(db: Database) -> dict[int, int]:
    """For each action that removed conversations, how many of them have not been put back."""
    return dict(db.rows("SELECT action, count(DISTINCT trajectory) FROM standing_removals GROUP BY action"))


def around_removal(db: Database, action: int, moment: datetime) -> tuple[Places, Places]:
    """The sightings that this action removed, and those of the same issue that it left in place."""
    rows = db.rows(
        "SELECT trajectory, signature, turns, removed FROM placed_sightings WHERE removal = $1 OR (NOT removed "
        "AND (added_at < $2 OR source = 'person') AND home IN (SELECT home FROM removals WHERE action = $1)) "
        "ORDER BY key",
        [action, moment],
    )
    return {row[:2]: row[2] for row in rows if row[3]}, {row[:2]: row[2] for row in rows if not row[3]}


def opening_texts(db: Database, places: Sequence[tuple[int, list[int]]]) -> list[str]:
    """For each trajectory and turn keys: the user's request, and how those turns begin."""
    keys = {key for key, _ in places}
    wanted = [key << 32 | turn for key, turns in places for turn in turns]
    requests = dict(db.rows(f"SELECT key, request FROM trajectories WHERE {among('key', keys)}"))
    texts = dict(
        db.rows(
            "SELECT (trajectory << 32) + key AS place, left(text || ' ' || coalesce(tool_calls, ''), 300) "
            f"FROM turns WHERE {among('trajectory', keys)} AND {among('place', wanted)}"
        )
    )
    return [
        " ".join([requests.get(key, ""), *(texts.get(key << 32 | turn, "") for turn in turns)])
        for key, turns in places
    ]


def homes_in_use(db: Database) -> set[int]:
    """The issues that have any sighting, of their own or through a merge, whether removed or not."""
    return set(db.column("SELECT DISTINCT survivor FROM sightings JOIN issues ON id = home"))


def sightings(
    db: Database, source: EvidenceSource, trajectories: Sequence[int] | None = None
) -> dict[Slot, StoredSighting]:
    rows = db.rows(
        "SELECT home, trajectory, signature, s.key, turns, failing, reason, added_at, s.revision != t.revision, "
        "EXISTS (FROM standing_removals r WHERE r.home = s.home AND r.trajectory = s.trajectory) "
        "FROM sightings s JOIN trajectories t ON t.key = s.trajectory "
        f"WHERE source = ? AND {'true' if trajectories is None else among('trajectory', trajectories)}",
        [source],
    )
    return {row[:3]: StoredSighting(row[3], Sighting(*row[4:7]), *row[7:]) for row in rows}


def put(
    db: Database,
    source: EvidenceSource,
    wanted: Mapping[Slot, Sighting],
    stored: Mapping[Slot, StoredSighting],
    action: int | None = None,
) -> None:
    """Write the sightings that differ from those stored. One whose conversation is gone is left out."""
    changed = {
        slot: sighting
        for slot, sighting in wanted.items()
        if (old := stored.get(slot)) is None or old.outdated or old.sighting != sighting
    }
    if not changed:
        return
    moment = now()
    with db.transaction():
        present = set(
            db.column(f"SELECT key FROM trajectories WHERE {among('key', {s[1] for s in changed})}")
        )
        drop(db, [stored[slot].key for slot in changed if slot in stored])
        keys, rows = db.new_keys("sighting", len(changed)), []
        for key, (slot, sighting) in zip(keys, changed.items(), strict=True):
            old = stored.get(slot)
            added_at = old.added_at if old and old.sighting.failing == sighting.failing else moment
            if slot[1] in present:
                rows.append((key, *slot[:2], *sighting, source, slot[2], action, added_at, None, None))
        db.append("sightings", rows)
        _read_times(db, among("trajectory", present))


def drop(db: Database, sighting_keys: Iterable[int]) -> None:
    db.execute(f"DELETE FROM sightings WHERE {among('key', sighting_keys)}")


def remove(db: Database, action: int, issue_id: int, trajectories: Sequence[int], *, moved: bool) -> None:
    db.execute(
        "INSERT INTO removals SELECT ?, issues.id, key, ? FROM issues, trajectories "
        f"WHERE survivor = ? AND {among('key', trajectories)}",
        [action, moved, issue_id],
    )


def take_back(db: Database, action_ids: Sequence[int]) -> None:
    """Forget the evidence that those actions added, and restore what they removed."""
    with db.transaction():
        for table in ("sightings", "removals"):
            db.execute(f"DELETE FROM {table} WHERE {among('action', action_ids)}")


def _read_times(db: Database, scope: str) -> None:
    """New sightings happened at their last failing turn, or else when their conversation began."""
    db.execute(
        f"""UPDATE sightings SET happened_at = timed.happened_at, revision = timed.revision
        FROM (
            SELECT new.key, any_value(t.revision) AS revision,
                   coalesce(max(turn.started_at), any_value(t.started_at)) AS happened_at
            FROM (SELECT key, trajectory, unnest(failing || [-1]) AS turn FROM sightings WHERE revision IS NULL) new
            JOIN trajectories t ON t.key = new.trajectory
            LEFT JOIN (SELECT trajectory, key, started_at FROM turns WHERE started_at IS NOT NULL AND {scope}) turn
                ON turn.trajectory = new.trajectory AND turn.key = new.turn
            GROUP BY new.key
        ) timed WHERE timed.key = sightings.key"""
    )
