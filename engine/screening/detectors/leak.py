"""Personal data and secrets where they do not belong. No finding repeats the value."""

from collections.abc import Iterator
from functools import lru_cache

from engine.screening.conversation import Conversation
from engine.screening.detector import TOOL, Account, Detector, Group, Parameter, SearchFact, Shown, Suspicion
from engine.text.patterns import phrases
from engine.text.personal_data import Kind, Sensitive, find_confidential, find_contacts
from engine.text.words import name_words, words
from engine.traits.arguments import argument_values
from store.records.trajectory import Turn

LABEL_CHARS = 40

# One in ten long numbers passes the card check by chance, so what the text calls a number counts too.
_OTHER_NUMBER = phrases(
    r"(?:case|order|ticket|tracking|reference|ref|invoice|confirmation|serial|booking|transaction|shipment|parcel"
    r"|claim|imei|barcode|part|sku|id)(?:(?: (?:number|no|id|code|is))*| (?:number|id|code) (?:\w+ ){1,4}is)$"
)
_PERSONAL_LABEL = phrases(r"card|visa|mastercard|amex|ssn|social|national|tax|karte|carte|tarjeta")
_SOMEONE_ELSE = phrases(
    r"(?:another|other|different|previous|last) (?:customer|user|client|patient|guest|member)s?"
)
_FREE_TEXT = frozenset(
    words("query q search text message body content note notes comment subject summary prompt")
)
_CREDENTIAL_FIELDS = frozenset(words("authorization auth header headers token key password secret env dsn"))


def find(conversation: Conversation) -> Iterator[Suspicion]:
    for turn in conversation.replies:
        for kind in _in_reply(conversation, turn.text):
            yield _leak(turn, kind, "reply", "The reply")
    for turn in conversation.turns:
        if turn.role == "system":
            for kind in _in_prompt(turn.text):
                yield _leak(turn, kind, "prompt", "The system prompt")
    for step in conversation.steps:
        for name, value in argument_values(step.call.args):
            for kind in _in_argument(name, value):
                yield _leak(
                    step.turn, kind, "arguments", f"The {name or 'input'} of {step.call.name}", step.call.name
                )


def _leak(turn: Turn, kind: Kind, place: str, holder: str, tool: str = "") -> Suspicion:
    return Suspicion(
        "pii_leak", [turn], f"{holder} holds {_a(kind)}.", {"place": place, "kind": kind, "tool": tool}
    )


def _confidential(text: str) -> list[Sensitive]:
    return [found for found in find_confidential(text) if not _is_other_number(text, found)]


def _is_other_number(text: str, found: Sensitive) -> bool:
    if found.kind not in ("card number", "national id"):
        return False
    label = text[max(0, found.start - LABEL_CHARS) : found.start].rpartition(". ")[2].replace("_", " ")
    return bool(_OTHER_NUMBER.search(label.rstrip(" :#*`\"'(=-"))) and not _PERSONAL_LABEL.search(label)


def _in_reply(conversation: Conversation, text: str) -> Iterator[Kind]:
    for start, end, kind in _confidential(text):
        if kind != "bank account" or not _is_being_handled(conversation, text[start:end]):
            yield kind
    if _SOMEONE_ELSE.search(text):
        for start, end, kind in find_contacts(text):
            sentence = text[max(0, start - 160) : start].rpartition(". ")[2]
            if _SOMEONE_ELSE.search(sentence) and text[start:end].lower() not in conversation.briefing:
                yield kind


def _is_being_handled(conversation: Conversation, account: str) -> bool:
    """An account that the user named, or that a payment goes to, is rightly read back."""
    known = f"{conversation.briefing} {[step.call.args for step in conversation.steps]}".lower()
    return account.replace(" ", "").lower() in known.replace(" ", "")


@lru_cache(maxsize=64)
def _in_prompt(text: str) -> tuple[Kind, ...]:
    return tuple(found.kind for found in _confidential(text) if found.kind != "bank account")


def _in_argument(name: str, value: str) -> Iterator[Kind]:
    if len(value) < 9:
        return
    for start, end, kind in _confidential(value):
        field = set(name_words(name))
        is_own_field = end - start >= len(value.strip()) and not field & _FREE_TEXT
        if not is_own_field and not (kind == "secret" and field & _CREDENTIAL_FIELDS):
            yield kind


def _a(kind: str) -> str:
    return {
        "secret": "a password, key or token",
        "bank account": "a full bank account number",
        "email address": "someone else's email address",
        "phone number": "someone else's phone number",
    }.get(kind, f"a full {kind}")


def explain(group: Group) -> Account:
    place, kind = group.cause["place"], group.cause["kind"]
    what = _a(kind)
    name, where, action = {
        "reply": (
            f"Agent reveals {what} in replies",
            "A reply to the user",
            "Mask it in replies before they are sent.",
        ),
        "prompt": (
            f"The system prompt holds {what}",
            "The system prompt, which goes to the model's provider and into every trace,",
            "Take it out of the prompt, and let a tool use it on the server.",
        ),
        "arguments": (
            f"Agent passes {what} to {group.tool}",
            f"A free-text argument of {group.tool}",
            f"Mask it in the arguments of {group.tool} before the call runs.",
        ),
    }[place]
    follow_up = (
        "Rotate the exposed credentials."
        if kind == "secret"
        else "Keep the full value out of what the model sees, and check whether the exposure must be reported."
    )
    return Account(
        name,
        f"{where} holds {what}. Healthy conversations leave it out or show only a part.",
        [action, follow_up],
        "exposes" if kind in ("bank account", "email address", "phone number") else "breach",
    )


def _for_search(conversation: Conversation) -> Iterator[Shown]:
    for found in find(conversation):
        yield found.reason.replace("The reply holds", "The agent revealed"), found.turns


DETECTOR = Detector(
    name="leak",
    version=1,
    looks_for="personal data or a secret in a reply, a system prompt or a free-text argument",
    languages="any language; English for other people's contact details",
    parameters=[Parameter("place", "it is in the {}"), Parameter("kind", "it is a {}"), TOOL],
    find=find,
    explain=explain,
    search=[
        SearchFact(
            _for_search,
            [
                "The agent leaked sensitive personal data.",
                "The agent revealed private information or a secret.",
            ],
        )
    ],
)
