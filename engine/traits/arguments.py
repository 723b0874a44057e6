"""The values in a call's arguments."""

import re
from collections.abc import Iterator
from typing import Any

MAX_ARGUMENT_DEPTH = 6


def argument_values(value: Any, name: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """Each string or number in a call's arguments, with the name of the field that holds it."""
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        yield name, str(value)
    elif depth < MAX_ARGUMENT_DEPTH and isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else ((name, item) for item in value):
            yield from argument_values(item, key, depth + 1)


_IDENTIFIER = re.compile(r"[^\s@]{1,64}@[\w.-]+|#?(?=[\w-]*\d)[\w-]{5,64}")
_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d.*)?|\d\d-\d\d-\d{4}")


def is_identifier(value: str) -> bool:
    return len(value) < 200 and bool(_IDENTIFIER.fullmatch(value)) and not _DATE.fullmatch(value)
