"""Loosely typed JSON values as the types that a trajectory holds. A value of another type counts as absent."""

import ast
import hashlib
import json
import math
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

import orjson

from engine.ingest import limits
from store.clock import as_utc

Json = dict[str, Any]

EPOCH = datetime(1970, 1, 1)
MICROSECOND = timedelta(microseconds=1)
NANOSECOND_DIGITS = 19
LARGEST_COUNT = 10**12
SESSION_KEYS = (
    *("thread_id", "session_id", "conversation_id", "threadId", "sessionId", "conversationId"),
    *("chat_id", "chatId", "langfuse_session_id"),
)

_SURROGATE = re.compile("[\ud800-\udfff]")
_NUMBER = re.compile(r"\d+(\.\d+)?([eE]\+?\d+)?")


def parse_json(source: str | bytes) -> Any:
    """Also takes what Python and JavaScript write beyond the standard: NaN is null, half an emoji is U+FFFD."""
    try:
        return orjson.loads(source)
    except orjson.JSONDecodeError:
        pass
    try:
        value = json.loads(source, strict=False, parse_constant=lambda _: None)
        return orjson.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    except RecursionError:
        raise limits.too_deep() from None


def parse_printed(text: str) -> Any:
    """The value that Python printed, or the text as it is."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return parse_json(json.dumps(ast.literal_eval(text), default=str))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return text


def decoded(value: Any) -> Any:
    """JSON that was stored in a string, as a value. Anything else is returned as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "[", '"'):
        try:
            return parse_json(value)
        except ValueError:
            pass
    return value


def mapping(value: Any) -> Json:
    if isinstance(value, str):
        value = decoded(value)
    return value if isinstance(value, dict) else {}


def listed(value: Any) -> list[Any]:
    if isinstance(value, str):
        value = decoded(value)
    return value if isinstance(value, list) else []


def first(record: Mapping[str, Any], *keys: str) -> Any:
    """The value of the first of those keys that has one."""
    for key in keys:
        if (value := record.get(key)) is not None and value != "":
            return value
    return None


def label(value: Any) -> str:
    """An id or a name."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else ""


def labels(value: Any) -> tuple[str, ...]:
    if not value:
        return ()
    value = decoded(value)
    return tuple(filter(None, map(label, value if isinstance(value, list) else [value])))


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False, default=str)


def number(value: Any) -> float | None:
    if value is None:
        return None
    try:
        result = float(value)
    except (TypeError, ValueError):
        return None
    return result if math.isfinite(result) else None


def count(value: Any) -> int | None:
    result = number(value)
    return int(result) if result is not None and 0 <= result < LARGEST_COUNT else None


def is_set(value: Any) -> bool:
    """A flag, which tables and flat attributes spell as text."""
    return value.strip().lower() in ("true", "1", "yes") if isinstance(value, str) else bool(value)


def moment(value: Any) -> datetime | None:
    """An ISO time, or the seconds, milliseconds, microseconds or nanoseconds since 1970."""
    try:
        if isinstance(value, str):
            if len(value) == NANOSECOND_DIGITS and value.isdecimal():  # twice in every span of OTLP
                return EPOCH + MICROSECOND * int(value[:-3])
            if value[4:5] == "-" or not _NUMBER.fullmatch(value):
                # Go and .NET write the year 1 where a time is not set.
                return None if value < "0002" else as_utc(datetime.fromisoformat(value))
            value = int(value) if value.isdigit() else float(value)
        if isinstance(value, bool) or not isinstance(value, int | float) or value <= 0:
            return _other_moment(value) if value else None
        if value >= 1e17:
            return EPOCH + timedelta(microseconds=value // 1000)
        return EPOCH + timedelta(
            microseconds=value * (1 if value >= 1e14 else 1000 if value >= 1e11 else 10**6)
        )
    except (ValueError, OverflowError):
        return _other_moment(value)


def _other_moment(value: Any) -> datetime | None:
    """As MongoDB, Firestore, BigQuery and HTTP write it."""
    if isinstance(value, dict):
        return moment(label(first(value, "$date", "_seconds", "seconds")))
    if not isinstance(value, str):
        return None
    with suppress(ValueError, OverflowError):
        if value[4:5] == "-":
            return as_utc(datetime.fromisoformat(value.removesuffix(" UTC")))
        if value.endswith(" GMT"):
            return datetime.strptime(value, "%a, %d %b %Y %H:%M:%S GMT")
    return None


def shallow(value: Any) -> Any:
    """The value, or its text where it is nested too deeply to be written out again."""
    with suppress(orjson.JSONEncodeError):
        if len(orjson.dumps(value)) < 2 * limits.VALUE_NESTING:
            return value
    level = [value]
    for _ in range(limits.VALUE_NESTING):
        level = [
            item
            for holder in level
            if isinstance(holder, dict | list)
            for item in (holder.values() if isinstance(holder, dict) else holder)
            if isinstance(item, dict | list)
        ]
        if not level:
            return value
    return as_text(value)


def session_in(metadata: Mapping[str, Any]) -> str:
    for key in SESSION_KEYS:
        if key in metadata and (session := label(metadata[key])):
            return session
    return ""


def fingerprint(*parts: Any) -> str:
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()[:16]
