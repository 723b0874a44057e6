"""Filters as SQL over the `trajectories` table."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import orjson

from store.database import among

if TYPE_CHECKING:  # an import has no filters, and so need not load pydantic
    from store.records.filters import Filters

LISTED_AT = "coalesce(trajectories.started_at, trajectories.imported_at)"
NEGATIVE_BELOW = 0.5

_COMPARISONS = {
    "since": f"{LISTED_AT} >= ?",
    "until": f"{LISTED_AT} < ?",
    "error": "(error_count > 0) = ?",
    "tags": "list_has_any(trajectories.tags, ?)",
    "tools": "list_has_any(tools, ?)",
    "models": "list_has_any(models, ?)",
    "min_latency_ms": "trajectories.latency_ms >= ?",
    "max_latency_ms": "trajectories.latency_ms <= ?",
    "min_turns": "turn_count >= ?",
    "max_turns": "turn_count <= ?",
    "issue": "trajectories.key IN (SELECT trajectory FROM evidence WHERE issue = ? AND NOT removed)",
    "cluster": "trajectories.key IN (SELECT trajectory FROM members WHERE ? IN (cluster, subcluster))",
    "ids": "trajectories.id IN (SELECT unnest(?))",
}
_FEEDBACK = {
    "negative": f"trajectories.key IN (SELECT trajectory FROM ratings WHERE rating < {NEGATIVE_BELOW})",
    "positive": f"trajectories.key IN (SELECT trajectory FROM ratings WHERE rating > {NEGATIVE_BELOW})",
    "any": "trajectories.key IN (SELECT trajectory FROM feedback)",
    "none": "trajectories.key NOT IN (SELECT trajectory FROM feedback)",
}
_TEXT = """trajectories.key IN (SELECT trajectory FROM turns WHERE regexp_matches(text, ?, 'i')
    OR regexp_matches(tool_calls, ?, 'i') OR regexp_matches(thinking, ?, 'i'))"""


def where(filters: Filters | None) -> tuple[str, list[Any]]:
    """A condition and its parameters."""
    conditions: list[str] = ["true"]
    parameters: list[Any] = []
    if filters is None:
        return conditions[0], parameters
    for field, condition in _COMPARISONS.items():
        if (value := getattr(filters, field)) not in (None, []):
            conditions.append(condition)
            parameters.append(value)
    for name, value in filters.metadata.items():
        conditions.append("json_extract_string(trajectories.metadata, ?) = ?")
        parameters += ["/" + name.replace("~", "~0").replace("/", "~1"), value]
    if filters.feedback:
        conditions.append(_FEEDBACK[filters.feedback])
    if filters.keys is not None:
        conditions.append(among("trajectories.key", filters.keys))
    if filters.text:
        inside_json = orjson.dumps(filters.text).decode()[1:-1]
        conditions.append(_TEXT)
        parameters += [_literal(filters.text), _literal(inside_json), _literal(filters.text)]
    return " AND ".join(conditions), parameters


def _literal(text: str) -> str:
    """An RE2 pattern for exactly this text."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)
