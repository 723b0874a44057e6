"""Surviving rate limits and overload, and knowing when to stop. One policy serves all of a job's threads."""

import random
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from engine.models.hosted.errors import HostedError, RequestError
from engine.models.hosted.keys import KEY_VARIABLES, SERVICE_NAMES
from engine.runtime.jobs import CancelledError, Progress
from engine.text.display import shorten
from store.vocabulary import JudgeName

Result = TypeVar("Result")

FIRST_DELAY_SECONDS = 0.25
LONGEST_DELAY_SECONDS = 20.0
LONGEST_RETRY_AFTER_SECONDS = 300.0
ATTEMPTS = 8
ATTEMPTS_WITHOUT_RESPONSE = 3
ATTEMPTS_WHILE_THROTTLED = 60
FAILURES_IN_A_ROW = 20
TICK_SECONDS = 0.05


class Retries:
    def __init__(self, judge: JudgeName, key: str, progress: Progress) -> None:
        self._judge = judge
        self._service = SERVICE_NAMES[judge]
        self._key = key
        self._progress = progress
        self._quiet_until = 0.0
        self._successes = 0
        self._failures_in_a_row = 0
        self._fatal: HostedError | None = None

    def run(self, attempt: Callable[[], Result], abandoned: threading.Event | None = None) -> Result:
        """Raises RequestError where only this request is lost, and HostedError where the job is."""
        attempts = fruitless = 0
        resume_at, successes = 0.0, self._successes
        while True:
            self._wait(resume_at, abandoned)
            try:
                result = attempt()
            except RequestError as error:
                # Being throttled while other requests get through is just waiting for one's turn.
                queueing = error.status in (429, 529) and self._successes > successes
                attempts, fruitless, successes = (
                    attempts + 1,
                    1 if queueing else fruitless + 1,
                    self._successes,
                )
                if not self._worth_retrying(error, attempts, fruitless):
                    raise self._give_up(error) from None
                resume_at = time.monotonic() + self._delay(error, fruitless)
                if error.status == 429:
                    self._quiet_until = max(self._quiet_until, resume_at)
            else:
                self._successes += 1
                self._failures_in_a_row = 0
                return result

    def _wait(self, resume_at: float, abandoned: threading.Event | None) -> None:
        while True:
            if self._fatal:
                raise self._fatal
            if self._progress.stop.is_set() or (abandoned and abandoned.is_set()):
                raise CancelledError
            if (left := max(resume_at, self._quiet_until) - time.monotonic()) <= 0:
                return
            time.sleep(min(left, TICK_SECONDS))

    def _worth_retrying(self, error: RequestError, attempts: int, fruitless: int) -> bool:
        if error.status is None:
            return fruitless < ATTEMPTS_WITHOUT_RESPONSE
        passing = error.status in (408, 409, 429) or error.status >= 500
        return passing and fruitless < ATTEMPTS and attempts < ATTEMPTS_WHILE_THROTTLED

    def _delay(self, error: RequestError, fruitless: int) -> float:
        try:
            asked = float(error.retry_after or "")
        except ValueError:
            return min(FIRST_DELAY_SECONDS * 2.0**fruitless, LONGEST_DELAY_SECONDS) * random.uniform(0.5, 1)
        if asked > LONGEST_RETRY_AFTER_SECONDS:
            raise self._stop(f"{self._service} asks for a wait of {asked / 60:.0f} minutes. Try again then.")
        return asked

    def _give_up(self, error: RequestError) -> Exception:
        detail = shorten(str(error).replace(self._key, "[key]"), 200).rstrip(".")
        self._failures_in_a_row += 1
        if error.status == 401:
            return self._stop(f"{self._service} rejected the API key. Check {KEY_VARIABLES[self._judge]}.")
        if error.status in (402, 403):
            return self._stop(f"{self._service} does not allow this account to do that: {detail}.")
        if error.status == 404:
            return self._stop(f"{self._service} cannot find {detail!r}. Check the model and URL in Settings.")
        if error.status is None and not error.timed_out and not self._successes:
            return self._stop(f"Cannot reach {self._service}: {detail}. Check the network and the base URL.")
        if self._failures_in_a_row >= FAILURES_IN_A_ROW:
            return self._stop(f"{self._service} failed {FAILURES_IN_A_ROW} requests in a row: {detail}.")
        if error.timed_out:
            return RequestError(None, "The request timed out.")
        return RequestError(error.status, f"The request failed ({error.status or 'no response'}): {detail}.")

    def _stop(self, message: str) -> HostedError:
        self._fatal = HostedError(message)
        return self._fatal
