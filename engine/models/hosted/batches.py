"""Claude's Message Batches. Submitted calls are logged as awaited, so a later job collects them."""

import itertools
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from engine.models.hosted.budget import Charge
from engine.models.hosted.claude_exchange import Request
from engine.models.hosted.errors import HostedError, RequestError
from engine.models.hosted.exchange import Exchange, Json, Reply
from engine.models.hosted.gateway import Answered
from store import model_calls
from store.model_calls import ModelCall

if TYPE_CHECKING:
    from engine.models.hosted.claude import Claude

Result = TypeVar("Result")

MAX_REQUESTS = 10_000
MAX_BYTES = 100_000_000
FIRST_POLL_SECONDS = 0.1
LONGEST_POLL_SECONDS = 30.0


@dataclass
class _Open:
    request: Request
    exchange: Exchange
    call: ModelCall


class Batches:
    def __init__(self, claude: "Claude") -> None:
        self._claude = claude
        self._api = claude.client.messages.batches

    def ask(self, requests: Iterable[Request]) -> Generator[list[Answered[Request]], None, None]:
        claude, unasked = self._claude, iter(requests)
        left_behind: dict[str, list[ModelCall]] = {}
        for call in model_calls.awaited(claude.db, claude.purpose):
            left_behind.setdefault(str(call.awaited_batch), []).append(call)
        for batch, calls in left_behind.items():
            self._collect(batch, calls, {})
        while chunk := list(itertools.islice(unasked, MAX_REQUESTS)):
            waiting = [self._open(request, claude.begin(request)) for request in chunk]
            failures: dict[str, str] = {}
            while waiting:
                answered, waiting = self._advance(waiting, failures)
                if answered:
                    yield answered
                if waiting:
                    failures = self._send(waiting)

    def _open(self, request: Request, exchange: Exchange) -> _Open:
        return _Open(request, exchange, self._claude.new_call(exchange))

    def _advance(
        self, waiting: list[_Open], failures: dict[str, str]
    ) -> tuple[list[Answered[Request]], list[_Open]]:
        """Take each exchange as far as the responses so far allow."""
        answered, still_waiting = [], []
        for item in waiting:
            reply: Reply[Any] | None = None
            if failure := failures.get(item.call.digest):
                reply = Reply(failure=failure)
            while not reply and (response := self._claude.replay(item.exchange, item.call)):
                if not (reply := item.exchange.take(response)):
                    item = self._open(item.request, item.exchange)
            if reply:
                answered.append((item.request, reply))
            else:
                still_waiting.append(item)
        return answered, still_waiting

    def _send(self, waiting: list[_Open]) -> dict[str, str]:
        """One batch, of as many as the cap allows at their worst. Returns the failures by digest."""
        claude = self._claude
        sent: dict[str, _Open] = {}
        reserved: list[Charge] = []
        try:
            for item, worst in _within_size(waiting):
                if not reserved:
                    claude.budget.reserve(worst)
                elif not claude.budget.try_reserve(worst):
                    break
                reserved.append(worst)
                sent[item.call.digest] = item
            entries: Any = [
                {"custom_id": digest, "params": item.exchange.body} for digest, item in sent.items()
            ]
            batch = self._request(lambda: self._api.create(requests=entries)).id
            calls = [item.call for item in sent.values()]
            for call in calls:
                call.awaited_batch = batch
            model_calls.add(claude.db, calls)
            self._collect(batch, calls, {digest: item.exchange for digest, item in sent.items()})
        finally:
            for worst in reserved:
                claude.budget.release(worst)
        return {call.digest: call.failure for call in calls if call.failure}

    def _collect(self, batch: str, calls: list[ModelCall], exchanges: dict[str, Exchange]) -> None:
        claude = self._claude
        claude.progress.note(
            "Waiting for a Message Batch, which can take up to a day. Stopping loses nothing."
        )
        results = self._results(batch)
        for call in calls:
            result = results.get(call.digest, {"type": "lost"})
            call.awaited_batch = None
            if result["type"] != "succeeded":
                call.failure = f"The batch gave no reply ({result['type']})."
                continue
            claude.complete(call, result["message"], batch=True)
            if exchange := exchanges.get(call.digest):
                call.failure = exchange.problem(result["message"])
        model_calls.finish_batch(claude.db, batch, calls)

    def _results(self, batch: str) -> dict[str, Json]:
        delay = FIRST_POLL_SECONDS
        while (status := self._request(lambda: self._status(batch))) not in ("ended", "gone"):
            self._claude.progress.stop.wait(delay)
            delay = min(delay * 2, LONGEST_POLL_SECONDS)
        if status == "gone":
            return {}
        return self._request(
            lambda: {entry.custom_id: entry.result.to_dict(mode="json") for entry in self._api.results(batch)}
        )

    def _status(self, batch: str) -> str:
        import anthropic

        try:
            found = self._api.retrieve(batch)
        except anthropic.NotFoundError:  # deleted, or made under another account
            return "gone"
        return "gone" if found.archived_at else found.processing_status

    def _request(self, send: Callable[[], Result]) -> Result:
        try:
            return self._claude.retries.run(self._claude.translated_errors()(send))
        except RequestError as error:
            raise HostedError(f"Cannot use Message Batches. {error}") from None


def _within_size(waiting: list[_Open]) -> Iterator[tuple[_Open, Charge]]:
    size = 0
    for item in waiting:
        worst = item.exchange.worst_usage()
        yield item, Charge.of(item.call.model, worst, batch=True)
        if (size := size + worst.prompt) > MAX_BYTES:
            return
