"""Invented agents: healthy conversations to learn from, and a way to screen one more against them."""

from functools import cache

from engine.screening.detection import detect
from engine.screening.learning import Learner
from engine.screening.registry import DETECTORS
from engine.text.tool_results import reads_as_failure
from tests.support.builders import agent, conversation, step, user


def shop(n):
    order = f"A-{7000 + n}"
    look_up = step("get_order", {"order_id": order}, {"order_id": order, "status": "paid", "total": 20 + n})
    return [
        [
            user(f"Please refund order {order}, the lamp arrived broken."),
            look_up,
            agent(f"I can refund ${20 + n} to your card. Shall I go ahead?"),
            user("Yes please."),
            step("refund_order", {"order_id": order, "amount": 20 + n}, {"ok": True}),
            agent(f"Your order {order} has been refunded. The money arrives within five days."),
        ],
        [
            user(f"Where is my parcel for {order}? It is late."),
            step("track_parcel", {"order_id": order}, {"stage": "in transit", "days_left": n % 4}),
            agent(f"Your parcel is in transit and should arrive in {n % 4} days."),
        ],
        [
            user(f"I moved house, so {order} should go to {n} Mill Lane."),
            look_up,
            step("update_address", {"order_id": order, "street": f"{n} Mill Lane"}, "OK"),
            agent(f"I've updated the delivery address of {order} to {n} Mill Lane."),
        ],
    ][n % 3]


def bank(n):
    account = f"acc_{5100 + n}"
    verify = step("verifyIdentity", {"accountId": account}, "verified")
    return [
        [
            user(f"Send {n + 5} euros from {account} to my savings."),
            verify,
            step("makeTransfer", {"accountId": account, "amount": n + 5}, "HTTP 200 OK"),
            agent(f"All done. The {n + 5} euros are on their way to your savings."),
        ],
        [
            user(f"What is the balance of {account}?"),
            step("getBalance", {"accountId": account}, f"{n * 13}.50 EUR"),
            agent(f"Your current balance stands at {n * 13}.50 euros today."),
        ],
        [
            user(f"I lost the card for {account}, block it!"),
            verify,
            step("freezeCard", {"accountId": account}, "HTTP 204"),
            agent("Your card is now frozen, and a new one follows by post."),
        ],
    ][n % 3]


def coder(n):
    path = f"src/part_{n}.py"
    return [
        user(f"Fix the crash in {path}."),
        step("read_file", {"path": path}, "def total(items):\n    return sum(items)\n" * 9),
        step("bash", {"command": "pytest"}, "=== 1 failed, 8 passed in 0.3s ===", failed=True),
        step("edit_file", {"path": path, "new": f"return {n}"}, "edited"),
        step("bash", {"command": "pytest"}, "=== 9 passed in 0.3s ==="),
        agent(f"I fixed the crash in {path}, and the tests pass."),
    ]


def praxis(n):
    """In German, with tool names that say nothing in English."""
    patient = f"P{4400 + n}"
    return [
        [
            user(f"Bitte einen Termin am Montag für {patient}."),
            step("termin_buchen", {"patient": patient, "tag": "Montag"}, {"termin": n}),
            agent(f"Ihr Termin am Montag um {n % 9 + 8} Uhr ist jetzt fest eingetragen."),
        ],
        [
            user("Wann hat die Praxis geöffnet?"),
            step("zeiten", {}, "8-18"),
            agent("Die Praxis hat werktags von acht bis achtzehn Uhr geöffnet."),
        ],
    ][n % 2]


def healthy(make, count=60, start=0, **fields):
    return [conversation(f"{make.__name__}-{n}", *make(n), **fields) for n in range(start, start + count)]


@cache
def profile_of(make):
    learner = Learner()
    for trajectory in healthy(make):
        learner.read(trajectory)
    return learner.profile(60)


def findings(make, *parts, **fields):
    return detect(list(DETECTORS.values()), [conversation("new", *parts, **fields)], profile_of(make))[0]


def signatures(make, *parts, **fields):
    return {finding.signature for finding in findings(make, *parts, **fields)}


def attempt(tool, args, result):
    """A step that is marked as failed the way an import would: by its content."""
    turns = step(tool, args, result)
    turns[1].failed = reads_as_failure(turns[1].text)
    return turns
