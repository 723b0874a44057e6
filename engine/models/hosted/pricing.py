"""What hosted models cost, and estimates before work starts."""

import math
from dataclasses import dataclass

from store.settings import Settings

BYTES_PER_TOKEN = 3.5  # of UTF-8, which evens out the difference between scripts
CACHE_WRITE_FACTOR = 1.25
CACHE_READ_FACTOR = 0.1
BATCH_FACTOR = 0.5
LONG_PROMPT_TOKENS = 100_000


@dataclass(frozen=True)
class Price:
    """US dollars per million tokens."""

    input: float
    output: float
    long_prompt_factor: float = 1.0


PRICES = {
    "claude-sonnet-5-6": Price(2.0, 10.0),
    "claude-haiku-5-5": Price(0.10, 0.50, long_prompt_factor=5.0),
    "claude-haiku-4-5": Price(1.0, 5.0),
    "claude-haiku-4-5-20251001": Price(1.0, 5.0),
    "jev-latest": Price(0.042, 0.0),
}


@dataclass(frozen=True)
class Usage:
    input: int = 0  # neither read from the cache nor written to it
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_write + self.cache_read

    @property
    def total(self) -> int:
        return self.prompt + self.output


def tokens_in(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)


def cost(model: str, usage: Usage, batch: bool = False) -> float | None:
    """Of one call, in US dollars. None where the model's price is unknown."""
    if (price := PRICES.get(model)) is None:
        return None
    prompt = usage.input + usage.cache_write * CACHE_WRITE_FACTOR + usage.cache_read * CACHE_READ_FACTOR
    factor = price.long_prompt_factor if usage.prompt > LONG_PROMPT_TOKENS else 1.0
    return (
        (prompt * price.input + usage.output * price.output) * factor * (BATCH_FACTOR if batch else 1) / 1e6
    )


def dollars(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"


@dataclass(frozen=True)
class Estimate:
    model: str
    calls: int
    tokens: int
    usd: float | None

    def __str__(self) -> str:
        price = "at an unknown price" if self.usd is None else f"about {dollars(self.usd)}"
        calls = "1 request" if self.calls == 1 else f"{self.calls:,} requests"
        return f"{calls} to {self.model}, roughly {self.tokens:,} tokens, {price}"

    def against_cap(self, settings: Settings) -> str:
        """The estimate as a sentence, with the cap that applies."""
        if self.usd is None:
            cap, over = f"{settings.token_cap:,} tokens", self.tokens > settings.token_cap
        else:
            cap, over = dollars(settings.spend_cap_usd), self.usd > settings.spend_cap_usd
        return f"{self}. " + (f"It will stop early, at the cap of {cap}." if over else f"The cap is {cap}.")


def estimate(model: str, calls: int, input_tokens: int, output_tokens: int, batch: bool = False) -> Estimate:
    """Token counts are totals over all the calls. Savings from the prompt cache are not counted on."""
    share = max(calls, 1)
    each = cost(model, Usage(math.ceil(input_tokens / share), math.ceil(output_tokens / share)), batch)
    return Estimate(model, calls, input_tokens + output_tokens, None if each is None else each * calls)
