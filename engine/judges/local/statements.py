"""What the local judge reads: one short thing that was said or done."""

import re
from enum import IntEnum

from msgspec import Struct

PASSAGE_CHARS = 200

_SPAN = f"{{0,{PASSAGE_CHARS}}}"
_SENTENCE = re.compile(rf"\S.{_SPAN}?(?:[.!?؟]+(?=\s|$)|[。！？]|$)|\S.{_SPAN}(?=\s)|\S\S{_SPAN}", re.M)


class Kind(IntEnum):
    USER = 0
    AGENT = 1
    REPORT = 2  # what the agent said straight after an action that went through
    TALK = 3  # what the agent only offered, or claimed with nothing behind it
    THOUGHT = 4
    SYSTEM = 5
    RESULT = 6  # a tool result's content
    DONE = 7  # a call that changed something
    LOOKED = 8  # a call that only read
    EMPTY = 9
    FAILED = 10
    FACT = 11  # something that takes several turns to see


STEPS = (Kind.DONE, Kind.LOOKED, Kind.EMPTY, Kind.FAILED)

_FRAMES = {
    Kind.USER: 'The user said: "{}"',
    Kind.AGENT: 'The agent said: "{}"',
    Kind.REPORT: 'The agent said: "{}"',
    Kind.TALK: 'The agent said: "{}"',
    Kind.THOUGHT: 'The agent thought: "{}"',
    Kind.SYSTEM: 'The system prompt says: "{}"',
    Kind.RESULT: 'A tool returned: "{}"',
}


class Statement(Struct, array_like=True, frozen=True, gc=False):
    kind: Kind
    text: str
    pattern: str = ""  # names the paraphrases that are true of it too
    start: int | None = None  # set for a stretch of a long text, which the index points at and does not copy


CitedStatement = tuple[Statement, tuple[int, ...]]  # with the keys of the turns that show it, best first


def as_sentence(kind: Kind, text: str) -> str:
    return _FRAMES.get(kind, "{}").format(text)


def passages(text: str) -> list[str]:
    """The text in runs of whole sentences, each short enough to be read quickly."""
    if len(text) <= PASSAGE_CHARS:
        return [" ".join(text.split())] if text.strip() else []
    runs: list[str] = []
    for sentence in _SENTENCE.findall(text):
        if runs and len(runs[-1]) + len(sentence) < PASSAGE_CHARS:
            runs[-1] += f" {sentence}"
        else:
            runs.append(sentence)
    return runs
