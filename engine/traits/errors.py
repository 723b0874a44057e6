"""The one taxonomy of errors. A cause, such as a time-out, belongs to a kind, such as `unavailable`.

Issues are grouped by kind, so that one outage is one issue. Search and "Expected" lines tell causes apart.
"""

import re
from typing import Literal

from engine.text.tool_results import BAD_QUERY, EDGE_CHARS, HTTP_FAILURES, OUTAGE_ABROAD, error_message

ErrorKind = Literal["unavailable", "denied", "invalid", "not found", "refused"]
CauseName = Literal["invalid", "timeout", "rate limit", "outage", "permission", "not found", "refused"]

TEMPLATE_CHARS = 120

_CODE = r"(?:^|http\S* |status\W{1,4}|code\W{1,4})"
_ERROR_CODE = rf"(?:{_CODE}|error\W{{1,3}})"


class Cause:
    """`names` mean it in any text. `codes` mean it in a person's words, and `signs` only in an error."""

    def __init__(
        self, kind: ErrorKind, *, names: str = "(?!)", codes: str = "(?!)", signs: str = "(?!)"
    ) -> None:
        self.kind = kind
        self.in_error = re.compile(f"{names}|{signs}", re.I)
        self.in_prose = re.compile(rf"{names}|\b(?:{codes})s?\b", re.I)


# The first that fits counts: a "504 Gateway Timeout" is a time-out.
CAUSES: dict[CauseName, Cause] = {
    "invalid": Cause(
        "invalid",
        signs=rf"{BAD_QUERY}|pflichtfeld|ungültig|inválid|invalide|obligatori|obligatoire|obrigatóri"
        r"|validat|schema|(?:unexpected|unknown|missing|invalid|required|unrecogni[sz]ed)[^.\n]{0,30}"
        r"(?:argument|param|field|propert|option)|invalid.(?:arg|input|value|type|format|date|request|json)",
    ),
    "timeout": Cause(
        "unavailable",
        names=r"\btim(?:e[ds]?|ing)[ _-]?outs?\b|deadline.exceeded|etimedout",
        signs=rf"timed?[ _-]?out|deadline|{_ERROR_CODE}408\b",
    ),
    "rate limit": Cause(
        "unavailable",
        names=r"rate.?limit|too many requests|throttl",
        codes="429",
        signs=rf"quota|exhausted|{_ERROR_CODE}429\b",
    ),
    "outage": Cause(
        "unavailable",
        names=r"(?:service|server|system|backend|api|database|tool)\w*\W(?:is |was |were |went )?(?:down|unavailable)"
        r"|outage|bad gateway|internal.server.error|connection (?:refused|reset)|upstream",
        codes="50[023]",
        signs=r"(?<!is )(?<!are )unavailable|overload|connect|econn|gateway|internal.error|try again|retry|temporar"
        r"|\bis locked|deadlock|lock wait|unreachable|not respond|no response|maintenance|\bbusy|socket|broken pipe"
        r"|technical (?:difficult|issue|problem)|(?:not|unable to) reach\b|offline|capacity exceeded"
        rf"|circuit.breaker|(?:is|are) down\b|{OUTAGE_ABROAD}|{_ERROR_CODE}5\d\d\b",
    ),
    "permission": Cause(
        "denied",
        names=r"permission|access.denied|forbidden|unauthori[sz]ed|eacces",
        codes="40[13]",
        signs=rf"authenticat|credential|token.{{0,9}}expired|{_CODE}40[13]\b",
    ),
    "not found": Cause(
        "not found",
        names=r"not.?found|no such|(?:does not|doesn't) exist|enoent",
        codes="404",
        signs=rf"\bno \w+ found|unknown \w+|{_CODE}404\b",
    ),
    "refused": Cause("refused"),
}
_TURNED_DOWN = re.compile(
    r"""(?:status|state|outcome|result|message)["']?: ?["']?(?:[a-z]+ ){0,4}"""
    r"(?:fail(?:ed|ure)|declined|rejected|denied|unsuccessful|unable to)\b"
    r"""|["'](?:success|ok|sent|created|updated|deleted|saved|booked|applied|accepted)["']: ?false"""
    r"|^(?:[\w:#-]+ ){0,5}(?:(?:was|were|could|can) ?not (?:be )?(?:\w+ed|sent)|insufficient|no longer available)\b",
    re.I,
)
# Weaker signs of `invalid`, which count where no cause fits.
_MALFORMED = re.compile(
    r"invalid|malformed|bad (?:request|value|input|argument)|unprocessable|\bexpected\b|must (?:be|have|match|contain)"
    r"|should (?:be|have|match)|\"loc\""
    r"|\brequired\b|typeerror|is not (?:of type|one of|a valid|valid|iso)"
    r"|\bformat\b|does not match|unconverted|pars(?:e|ing)"
    rf"|{_CODE}4(?:00|22)\b",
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


def error_cause(text: str) -> CauseName:
    """Of a failed call's result."""
    said = f"{error_message(text)} {text[:EDGE_CHARS] if text.startswith('{') else ''}"
    for name, cause in CAUSES.items():
        if cause.in_error.search(said):
            return name
    return "invalid" if _MALFORMED.search(said) else "refused"


def error_kind(text: str) -> ErrorKind:
    return CAUSES[error_cause(text)].kind


def cause_named(text: str) -> CauseName | None:
    """In a person's words, such as a question."""
    return next((name for name, cause in CAUSES.items() if cause.in_prose.search(text)), None)
