"""Personal data masked in every field of a JSON value, keys included."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import orjson

from engine.privacy import mask
from store.records.trajectory import Trajectory

Hide = Callable[[Any], Any]

FIELD_VALUE_CHARS = 200
SHORTEST_KNOWN_VALUE = 2
REMEMBERED_TEXTS = 2_000
ANY_VALUE = "Qx7vLm2pTz9w"  # to ask whether a field's name alone makes its value personal


class Masker:
    """Make one for each export: it remembers recent texts, since prompts and keys repeat in every example."""

    def __init__(self) -> None:
        self.text = lru_cache(REMEMBERED_TEXTS)(mask)

    def for_conversation(self, trajectory: Trajectory) -> Hide:
        """A name or address that one of its fields gives away is then also masked in its prose."""
        known = {value: label for record in _records(trajectory) for value, label in self._personal(record)}
        if not known:
            return lambda value: self._walk(value, "", lambda text: text)
        values = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
        pattern = re.compile(rf"(?:(?<=\\n)|(?<![A-Za-z0-9]))(?:{values})(?![A-Za-z0-9])")
        return lambda value: self._walk(
            value, "", lambda text: pattern.sub(lambda found: known[found[0]], text)
        )

    def _walk(self, value: Any, field: str, conceal: Callable[[str], str]) -> Any:
        if isinstance(value, dict):
            masked: dict[str, Any] = {}
            for key, inner in value.items():
                name = conceal(self.text(key))
                masked[f"{name} {len(masked) + 1}" if name in masked else name] = self._walk(
                    inner, key, conceal
                )
            return masked
        if isinstance(value, list | tuple):
            return [self._walk(item, field, conceal) for item in value]
        if isinstance(value, bool) or not isinstance(value, str | int):
            return value
        hidden = conceal(self._in_field(str(value), field))
        return value if hidden == str(value) else hidden

    def _personal(self, value: Any, field: str = "") -> Iterator[tuple[str, str]]:
        """Values that are personal by the name of their field, each with its mask."""
        if isinstance(value, dict):
            for key, inner in value.items():
                yield from self._personal(inner, key)
        elif isinstance(value, list):
            for item in value:
                yield from self._personal(item, field)
        elif isinstance(value, str) and (label := self._in_field(ANY_VALUE, field)) != ANY_VALUE:
            # A plain lower-case word, such as "unknown", is no name.
            is_distinctive = len(value) >= SHORTEST_KNOWN_VALUE and not re.fullmatch(r"[a-z]+|\d{1,5}", value)
            if is_distinctive and self._in_field(value, field) == label:
                yield value, label

    def _in_field(self, text: str, field: str) -> str:
        """A name or a password is known only by its field, so a short value is read together with that."""
        if field and len(text) <= FIELD_VALUE_CHARS:
            opening, closing = f'{{"{field}": "', '"}'
            framed = self.text(opening + text + closing)
            if framed.startswith(opening) and framed.endswith(closing):
                return framed[len(opening) : -len(closing)]
        return self.text(text)


def _records(trajectory: Trajectory) -> Iterator[Any]:
    yield trajectory.metadata
    for turn in trajectory.turns:
        yield from (call.args for call in turn.tool_calls)
        if turn.role == "tool":
            with suppress(orjson.JSONDecodeError):
                yield orjson.loads(turn.text)
