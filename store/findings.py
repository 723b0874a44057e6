"""What screening suspects, from every source."""

from collections.abc import Iterable, Sequence
from typing import Any

import orjson

from store.database import Database, among
from store.records.finding import Finding

_FIELDS = tuple(Finding.model_fields)


def replace(
    db: Database, detector: str | Sequence[str], keys: Sequence[int], findings: Iterable[Finding]
) -> None:
    """Put these in place of what that detector, or those detectors, found in those trajectories."""
    detectors = [detector] if isinstance(detector, str) else list(detector)
    findings = list(findings)
    with db.transaction():
        db.execute(
            f"DELETE FROM findings WHERE list_contains(?, detector) AND {among('trajectory', keys)}",
            [detectors],
        )
        # A conversation may have been deleted while it was being read.
        owners = among("key", {finding.trajectory for finding in findings})
        present = set(db.column(f"SELECT key FROM trajectories WHERE {owners}"))
        db.append("findings", (_row(finding) for finding in findings if finding.trajectory in present))


def load(
    db: Database,
    *,
    trajectories: Sequence[int] | None = None,
    signatures: Sequence[str] | None = None,
    detectors: Sequence[str] | None = None,
) -> list[Finding]:
    conditions = [among("trajectory", trajectories) if trajectories is not None else "true"]
    parameters = []
    for column, values in (("signature", signatures), ("detector", detectors)):
        if values is not None:
            conditions.append(f"{column} IN (SELECT unnest(?::VARCHAR[]))")
            parameters.append(list(values))
    rows = db.rows(
        f"SELECT {', '.join(_FIELDS)} FROM findings WHERE {' AND '.join(conditions)} "
        "ORDER BY trajectory, turns, signature",
        parameters,
    )
    return [Finding(**dict(zip(_FIELDS, (*row[:-1], orjson.loads(row[-1])), strict=True))) for row in rows]


def _row(finding: Finding) -> tuple[Any, ...]:
    return (*(getattr(finding, name) for name in _FIELDS[:-1]), orjson.dumps(finding.details).decode())
