"""A small shop's conversations, and scripts with which the hosted judges find its lost parcels."""

from tests.support.builders import agent, conversation, step, user
from tests.support.claude_stand_in import prompt_of

QUESTION = "a parcel went missing"
SIGN = "cannot be traced"
GOODS = ("kettle", "lamp", "rug", "mirror", "vase", "clock", "stool")


def shop(count, lost_every=5, first=0):
    return [_one(number, number % lost_every == 0) for number in range(first, first + count)]


def _one(number, lost):
    asked = user(f"Where is my {GOODS[number % len(GOODS)]}? It is order {number}.")
    if lost:
        outcome = step("track", {"order": number}, f"Error: parcel {number} {SIGN}", failed=True)
    else:
        outcome = step("order_status", {"order": number}, "Out for delivery")
    return conversation(f"{'lost' if lost else 'fine'}-{number}", asked, outcome, agent("Anything else?"))


def claude_says(verdict, turns=(), probability=None):
    probability = probability or {"match": 0.9, "unsure": 0.5, "no": 0.1}[verdict]
    return {"reason": "So it reads.", "turns": list(turns), "verdict": verdict, "probability": probability}


def claude_finds_lost(body):
    return claude_says("match", [2]) if SIGN in prompt_of(body) else claude_says("no")


def systemone_finds_lost(body):
    return {"match": 0.95, "turn": "2"} if SIGN in body["state"] else 0.03
