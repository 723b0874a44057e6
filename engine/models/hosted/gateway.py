"""What calls to any hosted model share: the cap, parallel requests, the log and replay."""

import itertools
import queue
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from typing import Any, Generic, TypeVar

import orjson

from engine.models.hosted.budget import Budget, Charge
from engine.models.hosted.errors import HostedError, RequestError
from engine.models.hosted.exchange import Exchange, Json, Reply, digest_of
from engine.models.hosted.keys import api_key
from engine.models.hosted.pricing import Usage, cost
from engine.models.hosted.retries import Retries
from engine.runtime.jobs import CancelledError, Progress
from store import model_calls, settings
from store.clock import now
from store.database import Database
from store.model_calls import ModelCall
from store.vocabulary import JudgeName

Asked = TypeVar("Asked")
Answered = tuple[Asked, Reply[Any]]

SAVE_EVERY_SECONDS = 0.1
FIRST_CALL_HEAD_START_SECONDS = 5.0


class Gateway(ABC, Generic[Asked]):
    """Making one is the decision to send trace text: do so only for a judge that the analyst chose."""

    judge: JudgeName

    def __init__(self, db: Database, progress: Progress, purpose: str, run: int | None = None) -> None:
        self.db = db
        self.progress = progress
        self.purpose = purpose
        self.run = run
        self.settings = settings.load(db)
        self.key = api_key(self.judge)
        _check_url(self.base_url)
        self.budget = Budget.of(progress, self.settings)
        self.retries = Retries(self.judge, self.key, progress)
        self._paid: dict[str, dict[str, str]] = {}
        self._loading = threading.Lock()
        self._unsaved: list[ModelCall] = []
        self._saving = threading.Lock()
        self._first_call = threading.Lock()
        self._first_call_ended = threading.Event()

    @property
    @abstractmethod
    def base_url(self) -> str: ...

    @abstractmethod
    def begin(self, request: Asked) -> Exchange: ...

    @abstractmethod
    def post(self, body: Json) -> Json:
        """One attempt. Raises RequestError."""

    @abstractmethod
    def usage(self, response: Json) -> Usage: ...

    @abstractmethod
    def readable(self, response: Json) -> str: ...

    def ask(self, request: Asked) -> Reply[Any]:
        try:
            return self._converse(request, threading.Event())
        finally:
            self._save()

    def ask_many(self, requests: Iterable[Asked]) -> Iterator[Answered[Asked]]:
        """Replies as they come. Requests are drawn only a little ahead, so they can be made lazily."""
        with closing(self.ask_in_groups(requests)) as groups:
            for group in groups:
                yield from group

    def ask_in_groups(self, requests: Iterable[Asked]) -> Generator[list[Answered[Asked]], None, None]:
        """Like `ask_many`, with the replies that came together in one list. Each is logged before it is given.

        Where the job stops, calls in flight are waited for and given first: they are paid for.
        """
        unasked = iter(requests)
        asked: dict[Future[Reply[Any]], Asked] = {}
        finished: queue.SimpleQueue[Future[Reply[Any]]] = queue.SimpleQueue()
        abandoned = threading.Event()
        stopped_by: BaseException | None = None
        saved_at = 0.0
        pool = ThreadPoolExecutor(self.settings.concurrency, thread_name_prefix=self.judge)
        try:
            while True:
                room = 0 if stopped_by else 2 * self.settings.concurrency - len(asked)
                for request in itertools.islice(unasked, room):
                    future = pool.submit(self._converse, request, abandoned)
                    asked[future] = request
                    future.add_done_callback(finished.put)
                if not asked:
                    break
                group = []
                for future in _gather(finished, len(asked), until=saved_at + SAVE_EVERY_SECONDS):
                    request = asked.pop(future)
                    if error := future.exception():
                        stopped_by = stopped_by or error
                        abandoned.set()
                    else:
                        group.append((request, future.result()))
                self._save()
                saved_at = time.monotonic()
                if group:
                    yield group
            if stopped_by:
                raise stopped_by
        finally:
            abandoned.set()
            pool.shutdown(cancel_futures=True)
            self._save()

    def new_call(self, exchange: Exchange) -> ModelCall:
        return ModelCall(
            now(),
            self.run,
            self.purpose,
            exchange.body["model"],
            exchange.topic,
            digest_of(self.base_url, exchange.body),
            list(exchange.trajectories),
            exchange.instructions,
            exchange.prompt,
        )

    def replay(self, exchange: Exchange, call: ModelCall) -> Json | None:
        """A usable response that was already paid for."""
        if not (stored := self._paid_for(call.topic).get(call.digest)):
            return None
        response: Json = orjson.loads(stored)
        return None if exchange.problem(response) else response

    def complete(self, call: ModelCall, response: Json, batch: bool = False) -> None:
        """Charge for the response, and fill it in on the call."""
        self._charge(call, self.usage(response), batch)
        call.reply, call.response = self.readable(response), orjson.dumps(response).decode()
        self._paid_for(call.topic)[call.digest] = call.response

    def _converse(self, request: Asked, abandoned: threading.Event) -> Reply[Any]:
        exchange = self.begin(request)
        while True:
            self.progress.check()
            call = self.new_call(exchange)
            response = self.replay(exchange, call) or self._call(exchange, call, abandoned)
            if response is None:
                return Reply(failure=call.failure)
            if reply := exchange.take(response):
                return reply
            self._save()

    def _call(self, exchange: Exchange, call: ModelCall, abandoned: threading.Event) -> Json | None:
        # The first call goes alone: it proves the key and fills the prompt cache for the rest.
        if not self._first_call.acquire(blocking=False):
            self._first_call_ended.wait(FIRST_CALL_HEAD_START_SECONDS)
        response = None
        try:
            response = self.retries.run(lambda: self._attempt(exchange, call, abandoned), abandoned)
            call.failure = exchange.problem(response)
        except RequestError as error:
            call.failure = str(error)
        finally:
            self._first_call_ended.set()
        with self._saving:
            self._unsaved.append(call)
        return None if call.failure else response

    def _attempt(self, exchange: Exchange, call: ModelCall, abandoned: threading.Event) -> Json:
        worst = exchange.worst_usage()
        reserved = Charge.of(call.model, worst)
        self.budget.reserve(reserved)
        try:
            if abandoned.is_set() or self.progress.stop.is_set():
                raise CancelledError
            response = self.post(exchange.body)
            self.complete(call, response)
            return response
        except RequestError as error:
            if error.timed_out:  # the service may have finished it, and billed for it
                self._charge(call, worst, batch=False)
            raise
        finally:
            self.budget.release(reserved)

    def _charge(self, call: ModelCall, usage: Usage, batch: bool) -> None:
        self.budget.spend(call.model, usage, batch)
        usd = cost(call.model, usage, batch)
        call.cost_usd = None if usd is None else (call.cost_usd or 0) + usd
        call.input_tokens += usage.prompt
        call.cached_tokens += usage.cache_read
        call.output_tokens += usage.output

    def _paid_for(self, topic: str) -> dict[str, str]:
        with self._loading:
            if topic not in self._paid:
                self._paid[topic] = model_calls.responses(self.db, topic)
            return self._paid[topic]

    def _save(self) -> None:
        with self._saving:
            calls, self._unsaved = self._unsaved, []
        if calls:
            model_calls.add(self.db, calls)


def _check_url(url: str) -> None:
    import httpx2

    with suppress(httpx2.InvalidURL):
        if (parsed := httpx2.URL(url)).scheme in ("http", "https") and parsed.host:
            return
    raise HostedError("The judge's base URL is not an http or https address. Check it in Settings.")


def json_object(content: bytes) -> Json:
    """The body of a successful response. A proxy or a wrong URL can answer with anything."""
    try:
        parsed = orjson.loads(content)
    except orjson.JSONDecodeError:
        parsed = None
    if not isinstance(parsed, dict):
        raise RequestError(200, "the response is not a JSON object")
    return parsed


def _gather(finished: "queue.SimpleQueue[Future[Any]]", expected: int, until: float) -> list[Future[Any]]:
    """The next future to finish and any others until then, so that one transaction saves many replies."""
    futures = [finished.get()]
    while len(futures) < expected:
        try:
            futures.append(finished.get(timeout=max(until - time.monotonic(), 0)))
        except queue.Empty:
            break
    return futures
