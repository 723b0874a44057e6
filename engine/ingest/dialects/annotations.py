"""What an export says about a conversation: feedback and metadata."""

from typing import Any

from engine.ingest.values import Json, as_text, decoded, first, label, mapping, number, shallow
from store.records.trajectory import Feedback

# What frameworks record about their own workings, on every span.
_INTERNAL_PREFIXES = ("ls_", "lc_", "langgraph_", "checkpoint_", "LANGSMITH_", "LANGCHAIN_", "_", "mlflow.")
_INTERNAL_KEYS = ("usage_metadata", "attributes", "resourceAttributes", "scope", "stream", "tools", "stop")
_VERDICTS = {
    "yes": 1.0,
    "true": 1.0,
    "pass": 1.0,
    "up": 1.0,
    "no": 0.0,
    "false": 0.0,
    "fail": 0.0,
    "down": 0.0,
}


def read_metadata(value: Any) -> Json | None:
    kept = {
        key: shallow(item) if isinstance(item, dict | list) else item
        for key, item in mapping(value).items()
        if not key.startswith(_INTERNAL_PREFIXES) and key not in _INTERNAL_KEYS
    }
    return kept or None


def read_feedback(value: Any) -> tuple[Feedback, ...]:
    """A list of scores, one score, or scores by name."""
    value = decoded(value)
    if value is None:
        return ()
    if isinstance(value, dict) and not value.keys() & {"key", "name", "score", "value"}:
        value = [(v if isinstance(v, dict) else {"score": v}) | {"key": key} for key, v in value.items()]
    entries = value if isinstance(value, list) else [value]
    return tuple(_feedback(entry if isinstance(entry, dict) else {"score": entry}) for entry in entries)


def _feedback(entry: Json) -> Feedback:
    given = first(entry, "score", "avg", "value")
    score = number(given)
    word = label(first(entry, "stringValue", "string_value", "label")) or (
        "" if score is not None else as_text(given)
    )
    if score is None:
        score = _VERDICTS.get(word.lower())
    comment = as_text(first(entry, "comment", "rationale", "explanation"))
    name = label(first(entry, "key", "name", "assessment_name")) or "feedback"
    return Feedback(name, score, ": ".join(filter(None, (word if score is None else "", comment))))
