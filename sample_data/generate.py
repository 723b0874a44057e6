"""Write conversations.jsonl.gz: `python -m sample_data.generate`."""

import gzip
import json
import random
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from sample_data import enquiries, orders, shop
from sample_data.dialogue import Dialogue

PATH = Path(__file__).with_name("conversations.jsonl.gz")
SEED = 7
CONVERSATIONS = 600
FIRST_DAY = datetime(2026, 12, 14, tzinfo=UTC)
DAY_WEIGHTS = [10, 10, 11, 10, 9, 7, 6, 13, 13, 12, 9, 6, 9, 10]
SCENARIOS: dict[Callable[[Dialogue], None], int] = {
    orders.track_delivery: 20,
    orders.return_item: 12,
    orders.refund_damage: 12,
    orders.change_address: 9,
    orders.cancel_order: 9,
    enquiries.check_stock: 10,
    enquiries.ask_reviews: 5,
    enquiries.promo_code: 6,
    enquiries.price_match: 3,
    enquiries.warranty: 6,
    enquiries.reset_password: 6,
    enquiries.saved_card: 4,
}


def conversations() -> Iterator[dict[str, Any]]:
    rng = random.Random(SEED)
    days = rng.choices(range(len(DAY_WEIGHTS)), DAY_WEIGHTS, k=CONVERSATIONS)
    starts = sorted(FIRST_DAY + timedelta(days=day, hours=rng.triangular(6, 23.5, 15)) for day in days)
    for start in starts:
        dialogue = Dialogue(rng, start, (start - FIRST_DAY).days)
        rng.choices(list(SCENARIOS), list(SCENARIOS.values()))[0](dialogue)
        _say_goodbye(dialogue)
        release = "2.4.0" if dialogue.day >= orders.REFUNDS_BREAK_ON_DAY else "2.3.1"
        yield {
            "id": f"chat-{rng.getrandbits(24):06x}",
            "timestamp": start.isoformat(timespec="seconds"),
            "tags": [rng.choice(["web", "web", "mobile"])],
            "metadata": {"synthetic": True, "release": release, "region": rng.choice(["east", "west"])},
            "feedback": _feedback(dialogue),
            "tools": shop.TOOLS,
            "messages": dialogue.messages,
        }


def _say_goodbye(dialogue: Dialogue) -> None:
    if not dialogue.went_badly and dialogue.chance(0.55):
        dialogue.user(
            "[Thanks|Thank you|Great, thanks|Perfect, thank you|Ok, cheers][!|.|]", "That's all, thanks."
        )
        dialogue.agent(
            "You're welcome[!|. Have a lovely day!]", "[My pleasure|Any time]. [Take care!|Enjoy your day!]"
        )


def _feedback(dialogue: Dialogue) -> list[dict[str, Any]]:
    if not dialogue.chance(0.6 if dialogue.went_badly else 0.3):
        return []
    pleased = dialogue.chance(0.1 if dialogue.went_badly else 0.94)
    comment = "[|||Quick and easy|Very helpful]" if pleased else "[||Didn't solve my problem|Waste of time]"
    return [{"key": "thumbs", "score": int(pleased), "comment": dialogue.fill(comment)}]


def sample_text() -> str:
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in conversations())


if __name__ == "__main__":
    PATH.write_bytes(gzip.compress(sample_text().encode(), mtime=0))
