"""Texts, counts and lists as they stand in a sentence for people."""

from collections.abc import Sequence


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters."""
    line = " ".join(text[: limit * 4].split())
    return line if len(line) <= limit and len(text) <= limit * 4 else f"{line[: limit - 1].rstrip()}…"


def label(word: str, *, capital: bool = True) -> str:
    """A category, status or reason in plain words."""
    plain = word.replace("_", " ").replace("-", " ")
    return (plain.capitalize() if capital else plain).replace("Pii", "PII").replace("pii", "PII")


def conversations(count: int) -> str:
    return f"{count:,} conversation{'' if count == 1 else 's'}"


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)
