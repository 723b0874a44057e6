"""The requests that make up each topic of a detector."""

from collections.abc import Sequence
from dataclasses import dataclass

from store import findings
from store.database import Database, among

MEMBERS_PER_TOPIC = 40  # its first ones define a topic, so that it does not drift
LOOSE_MEMBERS = 2_000

_SELECT = "SELECT trajectory, turn, request, topic, vector, model FROM topic_members"


@dataclass
class Member:
    trajectory: int
    turn: int
    request: str
    topic: str = ""
    vector: bytes = b""  # empty until a language model has read the request
    model: str = ""  # the one that made the vector


def members(db: Database, detector: str, settled: int) -> list[Member]:
    """The first members of each topic that has `settled` or more, and the latest of the others."""
    rows = db.rows(
        "WITH sized AS (SELECT rowid AS id, trajectory, count(*) OVER (PARTITION BY topic) AS size, "
        "  row_number() OVER (PARTITION BY topic ORDER BY trajectory, turn) AS place "
        "  FROM topic_members WHERE detector = $1) "
        f"{_SELECT} WHERE rowid IN ("
        "  SELECT id FROM sized WHERE size >= $2 AND place <= $3 UNION ALL "
        "  (SELECT id FROM sized WHERE size < $2 ORDER BY trajectory DESC LIMIT $4)) "
        "ORDER BY trajectory, turn",
        [detector, settled, MEMBERS_PER_TOPIC, LOOSE_MEMBERS],
    )
    return [Member(*row) for row in rows]


def made_by(db: Database, detector: str, model: str) -> list[Member]:
    rows = db.rows(
        f"{_SELECT} WHERE detector = ? AND model = ? ORDER BY trajectory, turn",
        [detector, model],
    )
    return [Member(*row) for row in rows]


def detectors_using(db: Database, model: str) -> list[str]:
    return db.column("SELECT DISTINCT detector FROM topic_members WHERE model = ? ORDER BY detector", [model])


def save(db: Database, detector: str, changed: Sequence[Member]) -> None:
    """Add or move these members. A stored finding moves with its member."""
    latest = {(member.trajectory, member.turn): member for member in changed}
    keys = sorted({member.trajectory for member in changed})
    owned = f"detector = ? AND {among('trajectory', keys)}"
    with db.transaction():
        rows = db.rows(f"{_SELECT} WHERE {owned}", [detector])
        present = set(db.column(f"SELECT key FROM trajectories WHERE {among('key', keys)}"))
        kept = {row[:2]: Member(*row) for row in rows} | latest
        db.execute(f"DELETE FROM topic_members WHERE {owned}", [detector])
        db.append(
            "topic_members",
            ((detector, *vars(member).values()) for member in kept.values() if member.trajectory in present),
        )
        found = findings.load(db, trajectories=keys, detectors=[detector])
        for finding in found:
            if member := latest.get((finding.trajectory, finding.turns[0])):
                finding.signature = f"{detector}:{member.topic}"
                finding.details["cause"] = {"topic": member.topic}
        findings.replace(db, detector, keys, found)
