"""A conversation's personal data, masked in every field of a JSON value, keys included."""

import json
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import orjson

from engine.text.personal_data import mask
from store.records.trajectory import Trajectory

Hide = Callable[[Any], Any]

FIELD_VALUE_CHARS = 200
SHORTEST_KNOWN_VALUE = 2
REMEMBERED_TEXTS = 2_000
ANY_VALUE = "Qx7vLm2pTz9w"  # to ask whether a field's name alone makes its value personal
NAME = "[name]"
NO_NAMES = {"The", "And", "Mr", "Mrs", "Ms", "Miss", "Dr", "Prof"}

_QUOTED_PAIR = re.compile(r"""["']([\w-]{1,40})["']: ?(?:"([^"\n]{1,200})"|'([^'\n]{1,200})')""")


class Masker:
    """Make one for each export: it remembers recent texts, since prompts and keys repeat in every example."""

    def __init__(self) -> None:
        self.text = lru_cache(REMEMBERED_TEXTS)(mask)
        self._in_field = lru_cache(REMEMBERED_TEXTS)(self._mask_in_field)

    def for_conversation(self, trajectory: Trajectory) -> Hide:
        """A name or address that one of its fields gives away is then also masked in its prose."""
        turns = trajectory.turns
        records = [
            trajectory.metadata,
            *(turn.text for turn in turns),
            *(call.args for turn in turns for call in turn.tool_calls),
        ]
        known = {form: label for value, label in self._personal(records) for form in _forms(value, label)}
        if not known:
            return lambda value: self._walk(value, "", str)
        values = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
        pattern = re.compile(rf"(?:(?<=\\n)|(?<![A-Za-z0-9]))(?:{values})(?![A-Za-z0-9])")
        conceal = lru_cache(None)(lambda text: pattern.sub(lambda found: known[found[0]], text))
        return lambda value: self._walk(value, "", conceal)

    def _walk(self, value: Any, field: str, conceal: Callable[[str], str]) -> Any:
        if isinstance(value, str):
            return conceal(self._in_field(value, field))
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
        if type(value) is int and (hidden := conceal(self._in_field(str(value), field))) != str(value):
            return hidden
        return value

    def _personal(self, value: Any, field: str = "") -> Iterator[tuple[str, str]]:
        """Values that are personal by the name of their field, each with its mask."""
        if isinstance(value, dict):
            for key, inner in value.items():
                yield from self._personal(inner, key)
        elif isinstance(value, list):
            for item in value:
                yield from self._personal(item, field)
        elif isinstance(value, str):
            if '":' in value or "':" in value:
                yield from self._personal(_embedded(value))
            elif (
                (label := self._in_field(ANY_VALUE, field)) != ANY_VALUE
                and _is_distinctive(value)
                and self._in_field(value, field) == label
            ):
                yield value, label

    def _mask_in_field(self, text: str, field: str) -> str:
        """A name or a password is known only by its field, so a short value is read together with that."""
        if field and len(text) <= FIELD_VALUE_CHARS:
            opening, closing = f'{{"{field}": "', '"}'
            framed = mask(opening + text + closing)
            if framed.startswith(opening) and framed.endswith(closing):
                return framed[len(opening) : -len(closing)]
        return mask(text)


def _embedded(text: str) -> Any:
    """The record that a text is, or else the fields that it quotes: in a prompt, or as Python prints them."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return [{field: double or single} for field, double, single in _QUOTED_PAIR.findall(text)]


def _is_distinctive(value: str) -> bool:
    """A plain lower-case word, such as "unknown", is no name."""
    return len(value) >= SHORTEST_KNOWN_VALUE and not re.fullmatch(r"[a-z]+|\d{1,5}", value)


def _forms(value: str, label: str) -> set[str]:
    """How a conversation may repeat a value: whole or one word of a name, and with JSON's escapes."""
    forms = {value}
    if label == NAME:
        words = (word.strip(".,") for word in value.split())
        forms |= {word for word in words if word[:1].isupper() and _is_distinctive(word)} - NO_NAMES
    for _ in range(2):  # JSON can sit inside a JSON string
        forms |= {json.dumps(form)[1:-1] for form in forms}
    return forms
