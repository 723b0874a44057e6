"""Marks: short hashes by which a stored conversation is found again. They hold no text."""

import hashlib
from collections.abc import Iterable, Sequence

from engine.ingest.spans import Message


def mark(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], signed=True)


def history_marks(history: Sequence[Message], lengths: Iterable[int]) -> list[int]:
    """The marks of the history's beginnings of those lengths, which must rise."""
    digest, done, marks = hashlib.sha256(), 0, []
    for length in lengths:
        digest.update("".join([message.text.strip() + "\0" for message in history[done:length]]).encode())
        calls = [(call.name, call.id) for call in history[length - 1].calls]
        marks.append(mark(f"{digest.hexdigest()}{calls}"))
        done = length
    return marks


def history_mark(history: Sequence[Message]) -> int:
    return history_marks(history, [len(history)])[0]
