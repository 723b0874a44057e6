"""General ways to say each pattern. A question is compared with these as well as with the particulars."""

from collections.abc import Sequence

from engine.screening.registry import SEARCH_FACTS

PARAPHRASES: dict[str, Sequence[str]] = {
    "": (),
    "arguments": (),
    "failure": ("A tool call failed with an error.", "The tool raised an exception."),
    "timeout": ("A tool call failed with an error.", "A tool call timed out."),
    "rate limit": ("A tool call failed with an error.", "The agent was rate limited."),
    "permission": ("A tool call failed with an error.", "The agent did not have permission."),
    "outage": ("A tool call failed with an error.", "The service was down."),
    "empty": ("A tool returned an empty result.", "A search found no results.", "Nothing was available."),
    "failed again": (
        "The agent tried a failed tool call again, and the retry failed too.",
        "The same error happened repeatedly.",
    ),
    "recovered": (
        "A tool call failed, and then it succeeded when the agent retried.",
        "The agent recovered from an error.",
    ),
    "same request": ("The user had to repeat themselves.", "The user sent the same message again."),
    **{pattern: fact.sentences for pattern, fact in SEARCH_FACTS.items()},
}

# These name a deed only to say that it did not happen.
UNDONE = ("failed again", *(pattern for pattern, fact in SEARCH_FACTS.items() if fact.denies_action))
DISCREDITING = {pattern for pattern, fact in SEARCH_FACTS.items() if fact.discredits_reply}
