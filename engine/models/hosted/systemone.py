"""The only way to call System One, a decision model: it answers typed questions about one text."""

import functools
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import orjson

from engine.models.hosted.errors import RequestError
from engine.models.hosted.exchange import Exchange, Json, Reply, digest_of
from engine.models.hosted.gateway import Gateway
from engine.models.hosted.pricing import Usage
from engine.runtime.extras import require_extra
from engine.runtime.jobs import Progress
from store.database import Database
from store.settings import Settings

if TYPE_CHECKING:
    import typesafe_sdk

TIMEOUT_SECONDS = 30.0


@dataclass(frozen=True)
class Choice:
    instructions: str
    options: Sequence[str]


@dataclass(frozen=True, eq=False)
class Request:
    state: str
    questions: Mapping[str, str]  # yes-or-no questions by name; all must be answered
    trajectories: Sequence[int] = ()  # keys of those that the state quotes
    choices: Mapping[str, Choice] = field(default_factory=dict)  # answers to these are optional
    context: Any = None  # the caller's own, to recognise the reply by


@dataclass(frozen=True)
class Answers:
    """A reply's value."""

    yes: dict[str, float]  # the probability of yes, by question
    choices: dict[str, dict[str, float]]  # the probability of each option, by choice


def systemone_model() -> str:
    return os.environ.get("TYPESAFE_DEFAULT_MODEL", "").strip() or "jev-latest"


def systemone_url(settings: Settings) -> str:
    return settings.systemone_base_url or os.environ.get("TYPESAFE_BASE_URL") or "https://api.typesafe.ai"


class SystemOne(Gateway[Request]):
    judge = "systemone"

    def __init__(self, db: Database, progress: Progress, purpose: str, run: int | None = None) -> None:
        require_extra("systemone")
        super().__init__(db, progress, purpose, run)
        self.client = _client(self.key, self.base_url)

    @property
    def base_url(self) -> str:
        return systemone_url(self.settings)

    def begin(self, request: Request) -> Exchange:
        return _Decision(request)

    def post(self, body: Json) -> Json:
        with self.translated_errors():
            response: Json = self.client.system_one(**body).model_dump(mode="json")
        return response

    @contextmanager
    def translated_errors(self) -> Iterator[None]:
        import typesafe_sdk

        try:
            yield
        except typesafe_sdk.TypeSafeAPIError as error:
            raise RequestError(error.status, str(error), error.headers.get("retry-after")) from None
        except typesafe_sdk.TypeSafeAPIConnectionError as error:
            raise RequestError.without_response(error) from None

    def usage(self, response: Json) -> Usage:
        return Usage(response["usage"]["input_tokens"] or 0, response["usage"]["output_tokens"] or 0)

    def readable(self, response: Json) -> str:
        return orjson.dumps(response["answers"]).decode()


class _Decision(Exchange):
    def __init__(self, request: Request) -> None:
        self._request = request
        self.prompt, self.trajectories = request.state, request.trajectories
        self.instructions = "\n".join(f"{name}: {text}" for name, text in request.questions.items())
        self.topic = digest_of(systemone_model(), self.instructions)
        questions: Json = {
            name: {"type": "noul", "instructions": text} for name, text in request.questions.items()
        }
        for name, choice in request.choices.items():
            options = dict.fromkeys(choice.options)
            questions[name] = {"type": "choice", "instructions": choice.instructions, "criteria": options}
        self.body = {"model": systemone_model(), "state": request.state, "questions": questions}

    def problem(self, response: Json) -> str | None:
        given = (response["answers"].get(name, {}).get("noul") for name in self._request.questions)
        if all(probability is not None and 0 <= probability <= 1 for probability in given):
            return None
        return "The reply did not answer every question."

    def take(self, response: Json) -> Reply[Answers]:
        answers = response["answers"]
        return Reply(
            Answers(
                {name: answers[name]["noul"] for name in self._request.questions},
                {name: answers.get(name, {}).get("probabilities", {}) for name in self._request.choices},
            )
        )

    def worst_usage(self) -> Usage:
        worst = super().worst_usage()
        options = sum(len(choice.options) for choice in self._request.choices.values())
        return Usage(worst.prompt, output=16 * (len(self.body["questions"]) + options))


@functools.lru_cache(maxsize=4)
def _client(key: str, base_url: str) -> "typesafe_sdk.TypeSafeClient":
    import typesafe_sdk

    return typesafe_sdk.TypeSafeClient(
        api_key=key,
        base_url=base_url,
        retry=typesafe_sdk.RetryPolicy(max_retries=0),
        timeout=TIMEOUT_SECONDS,
        compression=False,  # whether it compresses would otherwise depend on what else is installed
    )
