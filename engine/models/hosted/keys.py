"""API keys: from the environment, or held in this process's memory. Never stored, logged or shown."""

import os

from store.errors import TracesiftError
from store.vocabulary import JudgeName

KEY_VARIABLES: dict[JudgeName, str] = {"claude": "ANTHROPIC_API_KEY", "systemone": "TYPESAFE_API_KEY"}
SERVICE_NAMES: dict[JudgeName, str] = {"claude": "Claude", "systemone": "System One"}

_held: dict[JudgeName, str] = {}


def hold_key(judge: JudgeName, key: str) -> None:
    """Use this key until the process ends. An empty one goes back to the environment's."""
    _held[judge] = key.strip()


def has_key(judge: JudgeName) -> bool:
    return bool(_find(judge))


def api_key(judge: JudgeName) -> str:
    if not (key := _find(judge)):
        raise TracesiftError(f"{SERVICE_NAMES[judge]} needs an API key. Set {KEY_VARIABLES[judge]}.")
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise TracesiftError(f"{KEY_VARIABLES[judge]} holds characters that no API key has.")
    return key


def _find(judge: JudgeName) -> str:
    return _held.get(judge) or os.environ.get(KEY_VARIABLES[judge], "").strip()
