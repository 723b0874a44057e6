"""A loopback Messages API. It checks requests as the real one does; what it answers is scripted.

A script gets the request's body and returns a dict (the structured reply), a str (raw text), `use_tool(...)`,
`cut_off()`, `refusal()`, or one of `stand_in`'s errors. With no script, replies are `emptiest(body)`.
"""

import hashlib
import itertools
import json
from collections import Counter
from dataclasses import dataclass

from tests.support.claude_rules import MODELS, NAME, as_blocks, problems, prompt_blocks
from tests.support.stand_in import HttpError, StandIn

CHARS_PER_TOKEN = 4
CONTEXT_TOKENS = 200_000
ERROR_TYPES = {401: "authentication", 404: "not_found", 429: "rate_limit", 529: "overloaded", 500: "api"}
MOMENT = "2027-01-01T00:00:00Z"


@dataclass
class Stop:
    reason: str
    content: list


def use_tool(name, /, **arguments):
    return Stop("tool_use", [{"type": "tool_use", "name": name, "input": arguments}])


def cut_off(text='{"unfinished": "senten'):
    return Stop("max_tokens", [{"type": "text", "text": text}])


def refusal():
    return Stop("refusal", [])


def system_of(body):
    return "\n".join(block["text"] for block in as_blocks(body.get("system", [])))


def prompt_of(body):
    return "\n".join(block["text"] for block in as_blocks(body["messages"][0]["content"]))


def tool_results_of(body):
    return [block["content"] for block in prompt_blocks(body) if block.get("type") == "tool_result"]


def schema_of(body):
    """Its "title" is the name of the reply's pydantic model."""
    return body["output_config"]["format"]["schema"]


def emptiest(body):
    """The least that fits the schema asked for: empty lists and strings, zeros, the first of each choice."""
    root = schema_of(body)

    def least(schema):
        if "$ref" in schema:
            return least(root["$defs"][schema["$ref"].rpartition("/")[2]])
        if "anyOf" in schema:
            return least(schema["anyOf"][-1])
        if "enum" in schema or "const" in schema:
            return schema.get("enum", [schema.get("const")])[0]
        if schema["type"] == "object":
            return {name: least(part) for name, part in schema["properties"].items()}
        return {"array": [], "string": "", "integer": 0, "number": 0, "boolean": False}.get(schema["type"])

    return least(root)


class ClaudeStandIn(StandIn):
    variables = "ANTHROPIC"

    def __init__(self, script=None, delay=0.0):
        super().__init__(script, delay)
        self.usage = Counter()  # totals of what was billed
        self.shortest_cached_prefix = 1024  # tokens; shorter ones silently miss, as on the real API
        self.batches = {}
        self.hold_batches = False  # while set, batches stay in progress
        self._cached = set()
        self._signatures = {}
        self._numbers = itertools.count()

    def route(self, method, path, headers, body):
        if not headers["anthropic-version"]:
            self.reject(400, "anthropic-version: header is required")
        match method, path.strip("/").split("/"):
            case "POST", ["v1", "messages"]:
                return self._message(body)
            case "GET", ["v1", "models", model]:
                self._check_model(model)
                return {"type": "model", "id": model, "display_name": model, "created_at": MOMENT}
            case "POST", ["v1", "messages", "batches"]:
                return self._new_batch(body["requests"])
            case "GET", ["v1", "messages", "batches", batch] if batch in self.batches:
                return self._batch(batch, ended=not self.hold_batches)
            case "GET", ["v1", "messages", "batches", batch, "results"] if batch in self.batches:
                return "".join(f"{json.dumps(entry)}\n" for entry in reversed(self.batches[batch]))
        raise HttpError(404, "Not found")

    def error_body(self, error):
        kind = ERROR_TYPES.get(error.status, "invalid_request")
        return {"type": "error", "error": {"type": f"{kind}_error", "message": error.message}}

    def _check_model(self, model):
        if model not in MODELS:
            self.reject(404, f"model: {model}")

    def _message(self, body):
        if problem := next(problems(body, self._signatures), None):
            self.reject(400, problem)
        self._check_model(body["model"])
        if len(json.dumps(body, ensure_ascii=False)) > CONTEXT_TOKENS * CHARS_PER_TOKEN:
            self.reject(400, "prompt is too long")
        reply = self.scripted(body, emptiest)
        if not isinstance(reply, Stop):
            text = reply if isinstance(reply, str) else json.dumps(reply)
            too_long = len(text) > body["max_tokens"] * CHARS_PER_TOKEN
            reply = cut_off(text[:-1]) if too_long else Stop("end_turn", [{"type": "text", "text": text}])
        thinking = {"type": "thinking", "thinking": "", "signature": f"signed-{next(self._numbers)}"}
        content = [thinking, *map(dict, reply.content)]
        for block in content:
            if block["type"] == "tool_use":
                block["id"] = f"toolu_{next(self._numbers)}"
                self._signatures[block["id"]] = thinking
        output = min(len(json.dumps(reply.content)) // CHARS_PER_TOKEN + 1, body["max_tokens"])
        with self.lock:
            usage = self._prompt_usage(body) | {"output_tokens": output}
            self.usage.update(usage)
        return {
            "id": f"msg_{next(self._numbers)}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": content,
            "stop_reason": reply.reason,
            "stop_sequence": None,
            "usage": usage,
        }

    def _prompt_usage(self, body):
        blocks = prompt_blocks(body)
        prefix = hashlib.sha256(body["model"].encode())
        tokens = read = written = 0
        for block in blocks:
            text = block.get("text") or json.dumps(block, ensure_ascii=False)
            prefix.update(text.encode())
            tokens += len(text) // CHARS_PER_TOKEN + 1
            breakpoint_here = "cache_control" in block or (block is blocks[-1] and "cache_control" in body)
            if prefix.digest() in self._cached:
                read = tokens
            elif breakpoint_here and tokens >= self.shortest_cached_prefix:
                self._cached.add(prefix.digest())
                written = tokens
        return {
            "input_tokens": tokens - max(read, written),
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": max(written - read, 0),
        }

    def _new_batch(self, requests):
        names = [request["custom_id"] for request in requests]
        if not 0 < len(names) == len(set(names)) <= 100_000 or not all(map(NAME.fullmatch, names)):
            self.reject(400, "requests: needs from 1 to 100,000, each with a valid custom_id of its own")
        batch = f"msgbatch_{next(self._numbers)}"
        self.batches[batch] = [
            {"custom_id": request["custom_id"], "result": self._batch_result(request["params"])}
            for request in requests
        ]
        return self._batch(batch, ended=False)

    def _batch_result(self, body):
        try:
            return {"type": "succeeded", "message": self._message(body)}
        except HttpError as error:
            return {"type": "errored", "error": self.error_body(error)}

    def _batch(self, batch, ended):
        counts = Counter(entry["result"]["type"] if ended else "processing" for entry in self.batches[batch])
        states = ("processing", "succeeded", "errored", "canceled", "expired")
        return {
            "id": batch,
            "type": "message_batch",
            "processing_status": "ended" if ended else "in_progress",
            "request_counts": {state: counts[state] for state in states},
            "created_at": MOMENT,
            "expires_at": MOMENT,
            "results_url": f"{self.url}/v1/messages/batches/{batch}/results" if ended else None,
        }
