"""What people decided about proposed examples. Every piece of evidence is one until they say otherwise."""

from collections.abc import Mapping

import msgspec

from store.database import Database, among
from store.records.example import Assertion, ExampleDecision

_decode_assertions = msgspec.json.Decoder(list[Assertion] | None).decode


def decisions(db: Database, issue: int) -> dict[int, ExampleDecision]:
    """By trajectory. A decision follows its evidence through a merge or a split; the issue's own wins."""
    rows = db.rows(
        """SELECT trajectory, status, input_end, assertions
        FROM example_decisions decision JOIN issues ON id = decision.issue
        WHERE survivor = $1 OR NOT EXISTS (
            FROM placed_sightings placed WHERE placed.issue = survivor AND placed.trajectory = decision.trajectory
        )
        ORDER BY survivor = $1, decision.issue = $1""",
        [issue],
    )
    return {row[0]: ExampleDecision(row[1], row[2], _decode_assertions(row[3])) for row in rows}


def decide(db: Database, issue: int, decided: Mapping[int, ExampleDecision]) -> None:
    with db.transaction():
        db.execute(
            f"DELETE FROM example_decisions WHERE issue = ? AND {among('trajectory', decided)}", [issue]
        )
        db.append(
            "example_decisions",
            [
                (issue, key, made.status, made.input_end, msgspec.json.encode(made.assertions).decode())
                for key, made in decided.items()
            ],
        )
