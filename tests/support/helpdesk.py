"""Small invented agents, for tests of runs and clusters."""

import random
from datetime import datetime

from tests.support.builders import agent, conversation, step, stored, user


class Helpdesk:
    """Adds conversations of a small agent: healthy ones, and ones that loop."""

    def __init__(self, db):
        self.db = db
        self.count = 0

    def add(self, count, request="Is the printer on floor two working?", checks=1, **fields):
        numbers = range(self.count, self.count + count)
        self.count += count
        return stored(
            self.db,
            *(
                conversation(
                    f"ticket-{number}",
                    user(request),
                    *(step("ping_device", {"floor": "two"}, {"state": "idle"}) for _ in range(checks)),
                    agent("It is idle and ready."),
                    **{"started_at": datetime(2026, 5, 1 + number % 20)} | fields,
                )
                for number in numbers
            ),
        )

    def add_loops(self, count, **fields):
        return self.add(count, checks=6, **fields)


TOPICS = {
    "library": (
        "renew_loan",
        ["renew my library book", "the library book is overdue", "extend a library loan"],
    ),
    "parking": (
        "issue_permit",
        ["I want a parking permit", "parking permit for my car", "buy street parking"],
    ),
    "rubbish": ("book_pickup", ["collect my rubbish bin", "the rubbish was missed", "bulky rubbish pickup"]),
    "swimming": (
        "list_lessons",
        ["swimming lessons for kids", "is the swimming pool open", "swimming times"],
    ),
}


def town_hall(topics, count, prefix=""):
    rng = random.Random(prefix)
    return [
        conversation(
            f"{topic}-{prefix}{number}",
            user("Hello!"),
            user(f"{rng.choice(TOPICS[topic][1])}, reference {rng.randrange(10**6)}"),
            step("identify"),
            step("call_office", failed=True)
            if topic == "parking" and number % 3 == 0
            else step(TOPICS[topic][0]),
            agent("Here you are."),
        )
        for topic in topics
        for number in range(count)
    ]
