"""The only way to call Claude."""

import functools
import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from engine.models.hosted.batches import Batches
from engine.models.hosted.claude_exchange import ClaudeExchange, Request, Tool, readable_reply
from engine.models.hosted.errors import RequestError
from engine.models.hosted.exchange import Exchange, Json, Reply
from engine.models.hosted.gateway import Answered, Gateway, json_object
from engine.models.hosted.pricing import Usage
from engine.runtime.jobs import Progress
from store.database import Database
from store.settings import Settings

if TYPE_CHECKING:
    import anthropic

__all__ = ["Claude", "Reply", "Request", "Tool", "claude_url"]

SLOWEST_TOKENS_PER_SECOND = 25
BASE_TIMEOUT_SECONDS = 45


def claude_url(settings: Settings) -> str:
    return settings.claude_base_url or os.environ.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com"


class Claude(Gateway[Request]):
    """With `batch`, `ask_many` goes through Message Batches: half the price, and up to a day's wait."""

    judge = "claude"

    def __init__(
        self, db: Database, progress: Progress, purpose: str, run: int | None = None, batch: bool = False
    ) -> None:
        super().__init__(db, progress, purpose, run)
        self._batch = batch
        self.client = _client(self.key, self.base_url)
        self._create = self.client.messages.with_raw_response.create  # parsing it here takes far less CPU

    @property
    def base_url(self) -> str:
        return claude_url(self.settings)

    def ask_in_groups(self, requests: Iterable[Request]) -> Generator[list[Answered[Request]], None, None]:
        return Batches(self).ask(requests) if self._batch else super().ask_in_groups(requests)

    def begin(self, request: Request) -> Exchange:
        return ClaudeExchange(request)

    def post(self, body: Json) -> Json:
        timeout = BASE_TIMEOUT_SECONDS + body["max_tokens"] / SLOWEST_TOKENS_PER_SECOND
        with self.translated_errors():
            response = self._create(**body, timeout=timeout)
            return json_object(response.http_response.read())

    def usage(self, response: Json) -> Usage:
        counts = response.get("usage") or {}
        names = ("input", "output", "cache_creation_input", "cache_read_input")
        return Usage(*(counts.get(f"{name}_tokens") or 0 for name in names))

    def readable(self, response: Json) -> str:
        return readable_reply(response)

    @contextmanager
    def translated_errors(self) -> Iterator[None]:
        import anthropic

        try:
            yield
        except anthropic.APIStatusError as error:
            detail = error.body.get("error") if isinstance(error.body, dict) else None
            message = detail.get("message") if isinstance(detail, dict) else None
            retry_after = error.response.headers.get("retry-after")
            raise RequestError(error.status_code, str(message or error.message), retry_after) from None
        except anthropic.APIConnectionError as error:
            raise RequestError.without_response(error) from None


@functools.lru_cache(maxsize=4)
def _client(key: str, base_url: str) -> "anthropic.Anthropic":
    import anthropic

    return anthropic.Anthropic(api_key=key, base_url=base_url, max_retries=0, open_telemetry=False)
