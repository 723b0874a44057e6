"""Reading the history that an agent sends again on each call, without parsing it again."""

from collections import deque
from itertools import chain
from typing import Any

from engine.ingest.dialects.messages import Parser, join_replies, read_message
from engine.ingest.dialects.tools import read_definitions
from engine.ingest.spans import Message
from store.records.trajectory import ToolDefinition

REMEMBERED_CONVERSATIONS = 64
REMEMBERED_OUTPUTS = 3


class Histories:
    """Remembers recent conversations' last requests. What is unchanged costs a comparison, and no memory."""

    def __init__(self) -> None:
        self._recent: dict[str, tuple[list[Any], list[list[Message]]]] = {}
        self._tools: tuple[Any, tuple[ToolDefinition, ...]] = (None, ())
        self._produced: deque[tuple[Any, list[Message]]] = deque(maxlen=REMEMBERED_OUTPUTS)

    def produced(self, value: Any) -> list[Message]:
        """Read a reply or a tool's result, which the next call is likely to send back."""
        self._produced.appendleft((value, messages := read_message(value)))
        return messages

    def _recalled(self, value: Any) -> list[Message]:
        for known, messages in self._produced:
            if known == value:
                return messages
        return read_message(value)

    def messages(self, conversation: str, values: list[Any], parse: Parser | None = None) -> list[Message]:
        parse = parse or self._recalled
        known, parsed = self._recent.pop(conversation, ([], []))
        if values[: len(known)] == known:
            parsed += map(parse, values[len(known) :])
        else:
            parsed = [
                old if new == was else parse(new)
                for new, was, old in zip(values, known, parsed, strict=False)
            ]
            parsed += map(parse, values[len(parsed) :])
        self._recent[conversation] = values, parsed
        if len(self._recent) > REMEMBERED_CONVERSATIONS:
            del self._recent[next(iter(self._recent))]
        return join_replies(list(chain.from_iterable(parsed)))

    def tools(self, value: Any) -> tuple[ToolDefinition, ...]:
        if not value:
            return ()
        if value != self._tools[0]:
            self._tools = value, read_definitions(value)
        return self._tools[1]
