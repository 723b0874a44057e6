"""The little English grammar that telling and questions need."""

import re

_IRREGULAR = dict(
    pair.split(":")
    for pair in ["get:got", "find:found", "read:read", "send:sent", "make:made", "set:set", "put:put", "run:ran", "write:wrote", "pay:paid", "buy:bought", "sell:sold", "give:gave", "take:took", "hold:held", "build:built", "think:thought", "reset:reset", "split:split", "withdraw:withdrew", "lookup:looked_up", "fetch:fetched", "leave:left", "freeze:froze", "tell:told", "say:said", "go:went", "keep:kept", "lose:lost", "forget:forgot", "steal:stole", "throw:threw", "come:came", "know:knew", "swear:swore", "break:broke", "choose:chose", "bring:brought", "catch:caught", "speak:spoke", "understand:understood", "become:became", "see:saw"]
)
_DOUBLING = frozenset(
    ["cancel", "submit", "transfer", "stop", "ship", "plan", "log", "drop", "tag", "ban", "flag", "commit", "scan", "pin", "grep"]
)

CHANGING_VERBS = frozenset(
    ["add", "append", "apply", "approve", "archive", "assign", "ban", "block", "book", "buy", "call", "cancel", "change", "charge", "close", "commit", "confirm", "copy", "create", "delete", "deploy", "disable", "drop", "edit", "enable", "escalate", "execute", "exchange", "forward", "freeze", "give", "grant", "insert", "install", "invite", "issue", "lock", "log", "make", "mark", "merge", "modify", "move", "notify", "open", "order", "pay", "place", "plan", "post", "publish", "purchase", "push", "put", "refund", "register", "reject", "remove", "rename", "renew", "replace", "reply", "report", "request", "reschedule", "reserve", "reset", "restart", "return", "revoke", "rsvp", "run", "save", "schedule", "sell", "send", "set", "share", "ship", "start", "stop", "submit", "subscribe", "transfer", "unlock", "unsubscribe", "update", "upgrade", "upload", "withdraw", "write"]
)
READING_VERBS = frozenset(
    ["browse", "calculate", "check", "compute", "count", "describe", "download", "fetch", "find", "get", "grep", "inspect", "list", "load", "lookup", "query", "read", "retrieve", "scan", "search", "show", "summarize", "think", "track", "translate", "validate", "verify", "view"]
)

_FINITE = frozenset(
    ["is", "are", "was", "were", "am", "has", "have", "had", "did", "does", "do", "can", "cannot", "could", "would", "will", "should", "must", "wants", "asks", "says", "needs", "gets", "tells", "tries", "fails", "keeps", "makes", "gives", "seems", "complains", "mentions", "calls", "uses"]
) | frozenset(_IRREGULAR.values())
_WORD_IN_NAME = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")


def name_words(name: str) -> list[str]:
    """The words of an identifier, in any of the usual spellings."""
    return [word.lower() for word in _WORD_IN_NAME.findall(name)]


def past(verb: str) -> str:
    if verb in _IRREGULAR:
        return _IRREGULAR[verb].replace("_", " ")
    if verb in _DOUBLING:
        return f"{verb}{verb[-1]}ed"
    return re.sub(r"(?<=[^aeiou])y$", "i", verb).removesuffix("e") + "ed"


def is_clause(text: str) -> bool:
    """Whether it has a verb with a tense, as "the parcel was lost" has and "lost parcels" has not."""
    words = re.findall(r"[a-z']+", text.lower())[1:]
    return any(word in _FINITE or word.endswith(("n't", "ed")) for word in words)
