"""What evaluators said. Tests are compared with the board and with people's verdicts at every read."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from store.database import Database, among
from store.filters import LISTED_AT, NEGATIVE_BELOW
from store.records.evaluator import Case, Figures, Period, Purpose, Result
from store.records.trajectory import Trajectory

CLEAN_SAMPLE = 200

# Each evaluator's cases: its issue's evidence and counter-examples, one clean sample that all share, and
# conversations that a reviewer called good.
_CASES = f"""
WITH chosen AS (SELECT issue, survivor FROM evaluators JOIN issues ON id = issue WHERE {{scope}}),
known AS MATERIALIZED (SELECT issue, trajectory, bool_and(removed) AS removed FROM placed_sightings GROUP BY ALL),
reviews AS (
    SELECT trajectory, min(score) < {NEGATIVE_BELOW} AS bad FROM feedback
    WHERE source = 'review' AND score IS NOT NULL GROUP BY ALL
),
confirmed AS (
    SELECT issue, trajectory FROM placed_sightings WHERE source = 'person' AND NOT removed
    UNION SELECT survivor, trajectory FROM example_decisions JOIN issues ON id = issue WHERE status = 'accepted'
),
sample AS (
    (SELECT key AS trajectory FROM trajectories
     ORDER BY key IN (SELECT trajectory FROM known),
              key IN (SELECT trajectory FROM ratings WHERE rating < {NEGATIVE_BELOW}), hash(key)
     LIMIT {CLEAN_SAMPLE})
    UNION (SELECT trajectory FROM reviews WHERE NOT bad ORDER BY hash(trajectory) LIMIT {CLEAN_SAMPLE})
),
labelled AS (
    SELECT chosen.issue, known.trajectory, NOT removed AS is_evidence,
           CASE WHEN removed THEN false WHEN confirmed.issue IS NOT NULL THEN true ELSE bad END AS verdict
    FROM chosen JOIN known ON known.issue = survivor
    LEFT JOIN confirmed ON confirmed.issue = survivor AND confirmed.trajectory = known.trajectory
    LEFT JOIN reviews ON reviews.trajectory = known.trajectory
    UNION ALL
    SELECT chosen.issue, sample.trajectory, false, nullif(bad, true)
    FROM chosen CROSS JOIN sample LEFT JOIN reviews ON reviews.trajectory = sample.trajectory
    ANTI JOIN known ON known.issue = survivor AND known.trajectory = sample.trajectory
),
cases AS (
    SELECT labelled.issue, key AS trajectory, id, is_evidence, verdict, outcome,
           coalesce(turns, []) AS turns, coalesce(reason, '') AS reason
    FROM labelled JOIN trajectories ON key = labelled.trajectory
    LEFT JOIN (FROM evaluator_results WHERE purpose = 'test') result
        ON result.issue = labelled.issue AND result.trajectory = key AND result.digest = trajectories.digest
)
"""
_ANSWERED = "outcome IN ('hit', 'clear')"
_MONITORED = (
    "evaluator_results JOIN trajectories ON key = trajectory "
    f"WHERE issue = ? AND purpose = 'monitor' AND {_ANSWERED} AND started_at IS NOT NULL"
)


def cases(db: Database, issue: int) -> list[Case]:
    rows = db.rows(f"{_cases([issue])} FROM cases ORDER BY NOT is_evidence, trajectory")
    return [Case(*row) for row in rows]


def untested(
    db: Database, issues: Sequence[int], most: int | None = None, *, retry: bool = False
) -> dict[int, list[int]]:
    """For each issue, the trajectories still to test. `retry` adds those on which the test could not run.

    With `most`, a test holds only so many each of evidence, of clean ones and of people's verdicts.
    """
    if not issues:
        return {}
    rows = db.rows(
        f"""{_cases(issues)} SELECT issue, list(trajectory) FROM (
            FROM cases QUALIFY coalesce(? >= row_number() OVER (
                PARTITION BY issue, is_evidence, verdict IS NULL ORDER BY outcome IS NULL, hash(trajectory)
            ), true)
        ) WHERE outcome IS NULL OR (? AND outcome = 'error') GROUP BY issue""",
        [most, retry],
    )
    return dict(rows)


def figures(db: Database, issues: Sequence[int]) -> dict[int, Figures]:
    rows = db.rows(
        f"""{_cases(issues)} SELECT issue,
            count(*) FILTER (is_evidence AND outcome = 'hit'), count(outcome) FILTER (is_evidence),
            count(*) FILTER (NOT is_evidence AND outcome = 'hit'), count(*) FILTER (NOT is_evidence AND {_ANSWERED}),
            count(*) FILTER (NOT {_ANSWERED}), count(*) FILTER (outcome IS NULL),
            count(*) FILTER (verdict AND outcome = 'hit'), count(outcome) FILTER (verdict),
            count(*) FILTER (NOT verdict AND outcome = 'hit'), count(*) FILTER (NOT verdict AND {_ANSWERED})
        FROM cases GROUP BY issue"""
    )
    return {issue: Figures() for issue in issues} | {row[0]: Figures(*row[1:]) for row in rows}


def put(
    db: Database, issue: int, purpose: Purpose, method: str, results: Sequence[tuple[Trajectory, Result]]
) -> None:
    """Replace what was said of those trajectories. One that was deleted meanwhile is left out."""
    keys = [trajectory.key for trajectory, _ in results]
    with db.transaction():
        db.execute(
            f"DELETE FROM evaluator_results WHERE issue = ? AND purpose = ? AND {among('trajectory', keys)}",
            [issue, purpose],
        )
        present = set(db.column(f"SELECT key FROM trajectories WHERE {among('key', keys)}"))
        db.append(
            "evaluator_results",
            [
                (issue, purpose, t.key, t.digest, result.outcome, result.turns, result.reason, method)
                for t, result in results
                if t.key in present
            ],
        )


def methods(db: Database) -> list[tuple[int, str]]:
    """The issues that have answers stored, each with every method that gave one."""
    return db.rows(
        "SELECT DISTINCT issue, method FROM evaluator_results WHERE outcome != 'error' ORDER BY ALL"
    )


def made_by(
    db: Database, issue: int, purpose: Purpose, methods: Sequence[str], after_revision: int = 0
) -> list[int]:
    return db.column(
        "SELECT key FROM evaluator_results JOIN trajectories ON key = trajectory WHERE issue = ? AND purpose = ? "
        "AND list_contains(?, method) AND revision > ? ORDER BY key",
        [issue, purpose, list(methods), after_revision],
    )


def forget_tests(db: Database, issues: Sequence[int]) -> None:
    db.execute(f"DELETE FROM evaluator_results WHERE purpose = 'test' AND {among('issue', issues)}")


def unscored(db: Database, issue: int, *, after_revision: int = 0, latest: int | None = None) -> list[int]:
    """Trajectories that the evaluator has yet to monitor, or could not: of all, or of the `latest` so many."""
    return db.column(
        f"""SELECT key FROM (
            SELECT key, digest FROM trajectories WHERE revision > ? ORDER BY {LISTED_AT} DESC, key DESC LIMIT ?
        ) wanted ANTI JOIN (
            FROM evaluator_results WHERE issue = ? AND purpose = 'monitor' AND outcome != 'error'
        ) result ON trajectory = key AND result.digest = wanted.digest ORDER BY key""",
        [after_revision, latest, issue],
    )


def monitor_totals(db: Database) -> dict[int, tuple[int, int, int]]:
    """For each issue: its evaluator's hits, the trajectories that it scored, and those on which it failed."""
    rows = db.rows(
        f"SELECT issue, count(*) FILTER (outcome = 'hit'), count(*) FILTER ({_ANSWERED}), "
        "count(*) FILTER (outcome = 'error') FROM evaluator_results WHERE purpose = 'monitor' GROUP BY issue"
    )
    return {row[0]: row[1:] for row in rows}


def monitored_span(db: Database, issue: int) -> tuple[datetime, datetime] | None:
    first, last = db.rows(f"SELECT min(started_at), max(started_at) FROM {_MONITORED}", [issue])[0]
    return (first, last) if first else None


def periods(db: Database, issue: int, unit: Literal["hour", "day", "week"]) -> list[Period]:
    rows = db.rows(
        f"SELECT date_trunc('{unit}', started_at)::TIMESTAMP, count(*) FILTER (outcome = 'hit'), count(*) "
        f"FROM {_MONITORED} GROUP BY 1 ORDER BY 1",
        [issue],
    )
    return [Period(*row) for row in rows]


def around(db: Database, issue: int, moment: datetime) -> dict[bool, Period]:
    """Hits before that moment (False), and from it on (True)."""
    rows = db.rows(
        f"SELECT started_at >= ?, min(started_at), count(*) FILTER (outcome = 'hit'), count(*) FROM {_MONITORED} "
        "GROUP BY 1",
        [moment, issue],
    )
    return {row[0]: Period(*row[1:]) for row in rows}


def _cases(issues: Sequence[int]) -> str:
    return _CASES.format(scope=among("issue", issues))
