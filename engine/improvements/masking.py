"""Personal data masked in every field of a JSON value, keys included."""

from functools import lru_cache
from typing import Any

from engine.privacy import mask

FIELD_VALUE_CHARS = 200
REMEMBERED_TEXTS = 2_000


class Masker:
    """Make one for each export: it remembers recent texts, since prompts and keys repeat in every example."""

    def __init__(self) -> None:
        self.text = lru_cache(REMEMBERED_TEXTS)(mask)

    def value(self, value: Any, field: str = "") -> Any:
        if isinstance(value, dict):
            masked: dict[str, Any] = {}
            for key, inner in value.items():
                name = self.text(key)
                masked[f"{name} {len(masked) + 1}" if name in masked else name] = self.value(inner, key)
            return masked
        if isinstance(value, list | tuple):
            return [self.value(item, field) for item in value]
        if isinstance(value, bool) or not isinstance(value, str | int):
            return value
        hidden = self._in_field(str(value), field)
        return value if hidden == str(value) else hidden

    def _in_field(self, text: str, field: str) -> str:
        """A name or a password is known only by its field, so a short value is read together with that."""
        if field and len(text) <= FIELD_VALUE_CHARS:
            opening, closing = f'{{"{field}": "', '"}'
            framed = self.text(opening + text + closing)
            if framed.startswith(opening) and framed.endswith(closing):
                return framed[len(opening) : -len(closing)]
        return self.text(text)
