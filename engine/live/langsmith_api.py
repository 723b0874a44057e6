"""One LangSmith project, read through the official SDK."""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from engine.runtime.extras import require_extra
from engine.runtime.jobs import Progress
from store.clock import as_utc
from store.errors import TracesiftError

Record = dict[str, Any]

PAGE_SIZE = 500
RATE_LIMIT_TRIES = 10
DEFAULT_WAIT_SECONDS = 10.0  # the span over which LangSmith counts queries
FIELDS: Any = [
    "ID",
    "NAME",
    "RUN_TYPE",
    "STATUS",
    "START_TIME",
    "END_TIME",
    "ERROR",
    "EXTRA",
    "METADATA",
    "EVENTS",
    "INPUTS",
    "OUTPUTS",
    "PARENT_RUN_IDS",
    "PROJECT_ID",
    "TRACE_ID",
    "THREAD_ID",
    "DOTTED_ORDER",
    "IS_ROOT",
    "PROMPT_TOKENS",
    "COMPLETION_TOKENS",
    "TOTAL_TOKENS",
    "TAGS",
]


@dataclass(frozen=True)
class Credentials:
    """Whatever is left empty, the SDK reads from LANGSMITH_API_KEY and LANGSMITH_ENDPOINT."""

    api_key: str = field(default="", repr=False)
    endpoint: str = ""


class RefusedQueryError(TracesiftError):
    """LangSmith found fault with the query itself."""


class RemoteProject:
    def __init__(self, client: Any, name: str, loop: asyncio.Runner, progress: Progress) -> None:
        self._client, self._loop, self._progress = client, loop, progress
        project = client.read_project(project_name=name)
        self.id = str(project.id)
        self.created_at = as_utc(project.start_time)

    def runs(
        self, window: tuple[datetime, datetime], cursor: str | None, ids: Sequence[str] = ()
    ) -> tuple[list[Record], str | None]:
        """A page of the runs that started in the window, and the cursor of the next page."""
        import langsmith

        query: dict[str, Any] = {"cursor": cursor, "ids": list(ids)}
        query = {name: value for name, value in query.items() if value}
        query |= {"min_start_time": _iso(window[0]), "max_start_time": _iso(window[1])}
        for _ in range(RATE_LIMIT_TRIES):
            try:
                page = self._loop.run(self._query(query))
                return page.get("items") or [], page.get("next_cursor")
            except langsmith.RateLimitError as error:
                self._wait(error.response.headers.get("retry-after", ""))
            except (langsmith.BadRequestError, langsmith.UnprocessableEntityError) as error:
                raise RefusedQueryError(f"LangSmith refused the query: {error}") from error
        raise TracesiftError("LangSmith keeps limiting requests. The next pull goes on from here.")

    def feedback(self, since: datetime, until: datetime) -> Iterator[Record]:
        period = {"min_created_at": _iso(since), "max_created_at": _iso(until)}
        for feedback in self._client.list_feedback(session=[self.id], **period):
            self._progress.check()
            if feedback.run_id:
                yield feedback.model_dump(mode="json")

    async def _query(self, query: dict[str, Any]) -> Any:
        reply = await self._client.runs.with_raw_response.query(
            project_ids=[self.id], selects=FIELDS, page_size=PAGE_SIZE, **query
        )
        return await reply.json()

    def _wait(self, retry_after: str) -> None:
        self._progress.note("LangSmith is limiting requests, so the pull waits as long as it asks.")
        self._progress.stop.wait(float(retry_after) if retry_after.isdecimal() else DEFAULT_WAIT_SECONDS)
        self._progress.check()


@contextmanager
def remote_project(name: str, credentials: Credentials, progress: Progress) -> Iterator[RemoteProject]:
    """The SDK's failures inside become plain errors."""
    require_extra("langsmith")
    import langsmith
    from langsmith import utils
    from urllib3.util import Retry

    if credentials.endpoint and not credentials.api_key:  # or the server's own key could be sent anywhere
        raise TracesiftError("Give the API key that belongs to that LangSmith address.")
    logging.getLogger("langsmith").setLevel(logging.ERROR)
    retries = Retry(
        total=RATE_LIMIT_TRIES,
        connect=1,
        read=1,
        other=0,
        status_forcelist=[429],
        backoff_factor=1,
        raise_on_status=False,
    )
    try:
        client = langsmith.Client(
            credentials.endpoint or None,
            api_key=credentials.api_key or None,
            retry_config=retries,
            auto_batch_tracing=False,
        )
        with asyncio.Runner() as loop:
            yield RemoteProject(client, name, loop, progress)
    except (utils.LangSmithAuthError, langsmith.AuthenticationError) as error:
        raise TracesiftError("LangSmith refused the API key. Check it, or set LANGSMITH_API_KEY.") from error
    except utils.LangSmithNotFoundError as error:
        raise TracesiftError(f"LangSmith has no project named {name!r} for this key.") from error
    except (utils.LangSmithConnectionError, langsmith.APIConnectionError) as error:
        raise TracesiftError("Cannot reach LangSmith. Check the network and LANGSMITH_ENDPOINT.") from error
    except (utils.LangSmithError, langsmith.APIError, ValueError) as error:
        raise TracesiftError(f"The pull from LangSmith failed: {str(error)[:300]}") from error


def _iso(moment: datetime) -> str:
    return moment.replace(tzinfo=UTC).isoformat()
