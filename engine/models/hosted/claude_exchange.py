"""A request to Claude as Messages API calls: a structured reply, after any rounds of client-side tools."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import orjson
from pydantic import BaseModel, ValidationError

from engine.models.hosted.exchange import Exchange, Json, Reply, digest_of
from engine.models.hosted.quoting import quote
from engine.runtime.jobs import CancelledError
from store.errors import TracesiftError

CACHED = {"type": "ephemeral"}
MODELS_WITH_EFFORT = ("claude-haiku-5", "claude-sonnet-5", "claude-opus-5")
MAX_TOOL_RESULT_CHARS = 80_000
LAST_ROUND = "That was the last tool call allowed. Answer now, from what you have seen."
STOP_FAILURES = {
    "max_tokens": "The reply was cut off.",
    "refusal": "The model refused.",
    "model_context_window_exceeded": "The reply was cut off: the context window is full.",
    "schema_enforcement_failed": "The reply did not have the required form.",
}


@dataclass(frozen=True)
class Tool:
    """`run` gets a validated `arguments` instance, on any thread. Its TracesiftError goes to the model."""

    name: str
    description: str
    arguments: type[BaseModel]
    run: Callable[[Any], str]


@dataclass(frozen=True, eq=False)
class Request:
    model: str
    system: str  # cached: put what many requests share here
    prompt: str
    reply_type: type[BaseModel]
    trajectories: Sequence[int] = ()  # keys of all that the prompt or a tool may quote
    tools: Sequence[Tool] = ()
    max_tokens: int = 4_096  # thinking counts too
    max_rounds: int = 12  # of tool calls
    effort: Literal["low", "medium", "high"] | None = None
    context: Any = None  # the caller's own, to recognise the reply by


class ClaudeExchange(Exchange):
    def __init__(self, request: Request) -> None:
        self._request = request
        self._rounds = 0
        self.instructions, self.prompt = request.system, request.prompt
        self.trajectories = request.trajectories
        self.topic = digest_of(request.model, request.system)
        output: Json = {"format": {"type": "json_schema", "schema": _schema(request.reply_type)}}
        if request.effort and request.model.startswith(MODELS_WITH_EFFORT):
            output["effort"] = request.effort
        self.body = {
            "model": request.model,
            "max_tokens": request.max_tokens,
            "messages": [{"role": "user", "content": request.prompt}],
            "output_config": output,
        }
        if request.system:
            self.body["system"] = [{"type": "text", "text": request.system, "cache_control": CACHED}]
        if request.tools:
            self.body["cache_control"] = CACHED  # the growing history
            self.body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": _schema(tool.arguments)}
                for tool in request.tools
            ]

    def problem(self, response: Json) -> str | None:
        stop_reason = response.get("stop_reason")
        if stop_reason == "tool_use" and blocks(response, "tool_use"):
            return None if self._rounds < self._request.max_rounds else "The model kept calling tools."
        if stop_reason != "end_turn":
            return STOP_FAILURES.get(str(stop_reason), "The reply ended unexpectedly.")
        try:
            self._value(response)
        except ValidationError:
            return STOP_FAILURES["schema_enforcement_failed"]
        return None

    def take(self, response: Json) -> Reply[Any] | None:
        if response["stop_reason"] == "end_turn":
            return Reply(self._value(response))
        self._rounds += 1
        results = [self._use(block) for block in blocks(response, "tool_use")]
        self.prompt = "\n\n".join(result["content"] for result in results)
        if self._rounds == self._request.max_rounds:
            results.append({"type": "text", "text": LAST_ROUND})
            self.body["tool_choice"] = {"type": "none"}
        self.body["messages"] += [
            {"role": "assistant", "content": response["content"]},  # unedited, thinking blocks too
            {"role": "user", "content": results},
        ]
        return None

    def _value(self, response: Json) -> BaseModel:
        texts = blocks(response, "text")
        return self._request.reply_type.model_validate_json(texts[-1]["text"] if texts else "")

    def _use(self, block: Json) -> Json:
        result = {"type": "tool_result", "tool_use_id": block["id"]}
        tool = next((tool for tool in self._request.tools if tool.name == block["name"]), None)
        if tool is None:
            return result | {"content": "There is no such tool.", "is_error": True}
        try:
            text = tool.run(tool.arguments.model_validate(block["input"]))
        except CancelledError:
            raise
        except (ValidationError, TracesiftError) as error:
            return result | {"content": str(error), "is_error": True}
        if len(text) > MAX_TOOL_RESULT_CHARS:
            text = f"{text[:MAX_TOOL_RESULT_CHARS]}\n[cut: {len(text) - MAX_TOOL_RESULT_CHARS:,} more characters]"
        return result | {"content": quote("result", text)}


def blocks(response: Json, kind: str) -> list[Json]:
    return [block for block in response.get("content") or [] if block.get("type") == kind]


def readable_reply(response: Json) -> str:
    texts = [block["text"] for block in blocks(response, "text")]
    calls = [f"{use['name']}({orjson.dumps(use['input']).decode()})" for use in blocks(response, "tool_use")]
    return "\n".join(texts + calls)


@functools.lru_cache(maxsize=64)
def _schema(shape: type[BaseModel]) -> Json:
    import anthropic

    return anthropic.transform_schema(shape)
