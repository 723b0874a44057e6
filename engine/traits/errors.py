"""The one taxonomy of errors."""

import re
from typing import Literal

from engine.text.tool_results import BAD_QUERY, EDGE_CHARS, HTTP_FAILURES, OUTAGE_ABROAD, error_message

ErrorKind = Literal["unavailable", "denied", "invalid", "not found", "refused"]
TEMPLATE_CHARS = 120
_TURNED_DOWN = re.compile(
    r"""(?:status|state|outcome|result|message)["']?: ?["']?(?:[a-z]+ ){0,4}"""
    r"(?:fail(?:ed|ure)|declined|rejected|denied|unsuccessful|unable to)\b"
    r"""|["'](?:success|ok|sent|created|updated|deleted|saved|booked|applied|accepted)["']: ?false"""
    r"|^(?:[\w:#-]+ ){0,5}(?:(?:was|were|could|can) ?not (?:be )?(?:\w+ed|sent)|insufficient|no longer available)\b",
    re.I,
)
_KINDS: dict[ErrorKind, re.Pattern[str]] = {
    "invalid": re.compile(
        rf"{BAD_QUERY}|pflichtfeld|ungültig|inválid|invalide|obligatori|obligatoire|obrigatóri"
        r"|validat|schema|(?:unexpected|unknown|missing|invalid|required|unrecogni[sz]ed)[^.\n]{0,30}"
        r"(?:argument|param|field|propert|option)|invalid.(?:arg|input|value|type|format|date|request|json)",
        re.I,
    ),
    "unavailable": re.compile(
        r"timed?[ _-]?out|deadline|(?<!is )(?<!are )unavailable|too many requests|rate.?limit|throttl|quota"
        r"|overload|connect|econn|gateway|upstream|internal.(?:server.)?error|try again|retry|temporar"
        r"|\bis locked|deadlock|lock wait|unreachable|not respond|no response|exhausted|maintenance|\bbusy"
        r"|(?:service|server|backend|system|database) is (?:unavailable|down)|socket|broken pipe"
        r"|outage|technical (?:difficult|issue|problem)|(?:not|unable to) reach\b|offline"
        rf"|capacity exceeded|circuit.breaker|(?:is|are) down\b|{OUTAGE_ABROAD}"
        r"|(?:^|http\S* |status\W{1,4}|code\W{1,4}|error\W{1,3})(?:5\d\d|429|408)\b",
        re.I,
    ),
    "denied": re.compile(
        r"permission|access.denied|forbidden|unauthori[sz]ed|authenticat|credential|eacces|token.{0,9}expired"
        r"|(?:^|http\S* |status\W{1,4}|code\W{1,4})40[13]\b",
        re.I,
    ),
    "not found": re.compile(
        r"not.?found|no such|(?:does not|doesn't) exist|\bno \w+ found|enoent|unknown \w+"
        r"|(?:^|http\S* |status\W{1,4}|code\W{1,4})404\b",
        re.I,
    ),
}
_MALFORMED = re.compile(
    r"invalid|malformed|bad (?:request|value|input|argument)|unprocessable|\bexpected\b|must (?:be|have|match|contain)"
    r"|should (?:be|have|match)|\"loc\""
    r"|\brequired\b|typeerror|is not (?:of type|one of|a valid|valid|iso)"
    r"|\bformat\b|does not match|unconverted|pars(?:e|ing)"
    r"|(?:^|http\S* |status\W{1,4}|code\W{1,4})4(?:00|22)\b",
    re.I,
)
_VARYING = (
    (re.compile(r"https?://\S+|[^\s@]+@[^\s@]+|(?<!\w)(?:\.{0,2}/[\w.-]+){2,}"), "…"),
    (re.compile(r"""(?<!\w)(['"`])[^'"`]*\1"""), "…"),
    (re.compile(rf"(?<!HTTP )(?<!ISO )(?<![\w.:-])(?!{HTTP_FAILURES})[\w-]*\d[\w.:-]*(?<![.:])"), "#"),
)


def reads_as_turned_down(text: str) -> bool:
    """True for a short record whose status is "failed" or the like. From an action, that is a failure."""
    return len(text) <= EDGE_CHARS and bool(_TURNED_DOWN.search(text))


def is_bad_query(text: str) -> bool:
    return bool(re.search(BAD_QUERY, error_message(text), re.I))


def error_template(text: str) -> str:
    """The error without its ids, numbers and quoted values, so that its repeats are equal."""
    template = error_message(text)
    for pattern, placeholder in _VARYING:
        template = pattern.sub(placeholder, template)
    return template[:TEMPLATE_CHARS].strip()


def error_kind(text: str) -> ErrorKind:
    """The family of a failure: a time-out and an HTTP 503 are both `unavailable`."""
    said = f"{error_message(text)} {text[:EDGE_CHARS] if text.startswith('{') else ''}"
    for kind, pattern in _KINDS.items():
        if pattern.search(said):
            return kind
    return "invalid" if _MALFORMED.search(said) else "refused"


# In this order: a "504 Gateway Timeout" is a time-out.
_CAUSES = {
    "timeout": re.compile(r"\btim(?:e[ds]?|ing)[ _-]?outs?\b|deadline.exceeded|etimedout", re.I),
    "rate limit": re.compile(r"rate.?limit|too many requests|throttl|\b429\b", re.I),
    "permission": re.compile(r"permission|access.denied|forbidden|unauthori[sz]ed|eacces|\b40[13]\b", re.I),
    "outage": re.compile(
        r"(?:service|server|system|backend|api|database|tool)\w*\W(?:is |was |were |went )?(?:down|unavailable)"
        r"|outage|bad gateway|internal.server.error|connection (?:refused|reset)|upstream|\b50[023]\b",
        re.I,
    ),
}


def cause_named(text: str) -> str:
    """A pattern of wordings.py, or "" where the text names none of these."""
    return next((cause for cause, named in _CAUSES.items() if named.search(text)), "")
