"""The causes of failure that questions and errors both name, each in many ways."""

import re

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
