"""Patterns on RE2, which takes linear time whatever a trace holds."""

from typing import Any

import re2


def linear(pattern: str, megabytes: int = 64) -> Any:
    """With too little memory, a long pattern falls back to a slower engine on varied text."""
    options = re2.Options()
    options.max_mem = megabytes << 20
    options.log_errors = False  # it would say so on stderr, each time
    return re2.compile(pattern, options)


def phrases(*alternatives: str, abroad: str = "") -> Any:
    """A pattern for any of these, as whole words in any case, with either kind of apostrophe."""
    english = rf"(?i)\b(?:{'|'.join(alternatives)})\b".replace("'", "['’]")
    return linear(f"{english}|{abroad}" if abroad else english)
