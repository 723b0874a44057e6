"""One question to a hosted model, which may take several calls, and its reply."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import orjson

from engine.models.hosted.pricing import Usage

Json = dict[str, Any]
Value = TypeVar("Value")

HIDDEN_PROMPT_TOKENS = 1_000  # an API adds its own wording for tools and schemas


@dataclass(frozen=True)
class Reply(Generic[Value]):
    """A value, or else a sentence that says why there is none."""

    value: Value | None = None
    failure: str | None = None


class Exchange(ABC):
    body: Json  # of the next call
    topic: str
    instructions: str
    prompt: str
    trajectories: Sequence[int]

    @abstractmethod
    def problem(self, response: Json) -> str | None:
        """Why the response is of no use, if so."""

    @abstractmethod
    def take(self, response: Json) -> Reply[Any] | None:
        """The reply in a response with no problem, or None after making `body` the next call."""

    def worst_usage(self) -> Usage:
        """No tokenizer makes more than one token of a byte."""
        return Usage(
            cache_write=len(orjson.dumps(self.body)) + HIDDEN_PROMPT_TOKENS,
            output=self.body.get("max_tokens", 0),
        )


def digest_of(*parts: Any) -> str:
    return hashlib.sha256(orjson.dumps(parts)).hexdigest()[:32]
