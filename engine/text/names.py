"""The names that people give to datasets and queues."""

from store.errors import TracesiftError

MAX_NAME_CHARS = 100


def checked_name(name: str, kind: str) -> str:
    name = name.strip()
    if not name or len(name) > MAX_NAME_CHARS or not name.isprintable():
        raise TracesiftError(f"A {kind} needs a name: one line of up to {MAX_NAME_CHARS} characters.")
    return name
