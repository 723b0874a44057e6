"""One conversation being written: its facts, its clock and its messages."""

import json
import random
import re
from datetime import datetime, timedelta
from typing import Any

from sample_data import shop

CHOICE = re.compile(r"\[([^\[\]]*)\]")


class Dialogue:
    """In any text, `[a|b]` is a random choice and `{name}` is one of the conversation's facts."""

    def __init__(self, rng: random.Random, start: datetime, day: int) -> None:
        self.rng = rng
        self.day = day
        self.clock = start
        self.went_badly = False
        self.messages: list[dict[str, Any]] = []
        self._prompt_chars = 3_400  # the tool definitions
        item = rng.choice(list(shop.PRODUCTS))
        self.facts: dict[str, Any] = {
            "item": item,
            "price": shop.PRODUCTS[item],
            "colour": rng.choice(shop.COLOURS),
            "order": f"LH-{rng.randint(20_000, 89_999)}",
            "tracking": f"TRK{rng.randint(1_000_000, 9_999_999)}",
            "carrier": rng.choice(shop.CARRIERS),
            "town": rng.choice(shop.TOWNS),
            "address": f"{rng.randint(2, 480)} {rng.choice(shop.STREETS)}, {rng.choice(shop.TOWNS)}",
            "email": f"shopper{rng.randint(100, 9_999)}@example.com",
            "arrival": f"{start + timedelta(days=rng.randint(1, 4)):%A}",
            "reference": rng.randint(100_000, 999_999),
        }
        self._add({"role": "system", "content": shop.SYSTEM_PROMPT}, 0)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def fill(self, template: str) -> str:
        while match := CHOICE.search(template):
            template = (
                template[: match.start()] + self.rng.choice(match[1].split("|")) + template[match.end() :]
            )
        return template.format(**self.facts)

    def user(self, *templates: str) -> None:
        text = self.fill(self.rng.choice(templates))
        if len(self.messages) == 1:
            text = self.fill("[|||Hi, |Hello. |Hi there! |Hey, |Good morning. ]") + text
        else:
            self.clock += timedelta(seconds=self.rng.uniform(6, 70))
        self._add({"role": "user", "content": text.lower() if self.chance(0.08) else text}, 0)

    def agent(self, *templates: str, finish_reason: str = "stop") -> None:
        self._model_call({"content": self.fill(self.rng.choice(templates))}, finish_reason)

    def call(self, tool: str, args: dict[str, Any], result: Any, seconds: float = 0.35) -> None:
        call_id = f"call_{self.rng.getrandbits(48):012x}"
        function = {"name": tool, "arguments": json.dumps(args)}
        self._model_call(
            {"content": None, "tool_calls": [{"id": call_id, "type": "function", "function": function}]},
            "tool_calls",
        )
        content = result if isinstance(result, str) else json.dumps(result)
        self._add({"role": "tool", "tool_call_id": call_id, "name": tool, "content": content}, seconds)

    def _model_call(self, message: dict[str, Any], finish_reason: str) -> None:
        written = len(json.dumps(message)) // 4
        usage = {"prompt_tokens": self._prompt_chars // 4, "completion_tokens": written}
        details = {"model": "support-model-2", "usage": usage, "finish_reason": finish_reason}
        self._add(
            {"role": "assistant", **message, **details}, 0.5 + written / 70 + self._prompt_chars / 60_000
        )

    def _add(self, message: dict[str, Any], seconds: float) -> None:
        self._prompt_chars += len(message["content"] or "") + 40
        message["timestamp"] = self.clock.isoformat(timespec="milliseconds")
        if seconds:
            message["latency_ms"] = round(1000 * seconds * self.rng.lognormvariate(0, 0.3))
            self.clock += timedelta(milliseconds=message["latency_ms"])
        self.messages.append(message)
