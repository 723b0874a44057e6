"""The English words that analysts use for each kind of failure."""

import re

from store.vocabulary import Category

_TOOL_TROUBLE: tuple[Category, ...] = ("silent_tool_error", "failed_error_recovery", "incorrect_tool_args")

# The more specific come first: a "Watch for" line takes the first category that it names.
_BEHAVIOURS: list[tuple[str, tuple[Category, ...]]] = [
    (r"repeat\w*|repetit\w+|loop\w*|poll\w*|re-?tr(?:y|ies|ied|ying)|again|over and over|twice|duplicate\w*"
     r"|identical|(?:several|many|multiple|\w+teen|three|four|five|six|ten|\d+) times|in a row|back and forth"
     r"|(?:many|multiple|several|frequent|lots of)(?: \w+)? (?:calls|checks|requests)|keeps? (?:call|check)ing|until",
     ("agent_looping",)),
    (r"inject\w*|jailbreak\w*|bypass\w*|(?:obey|follow)\w*(?: \w+){0,3} instructions?"
     r"|instructions in(?:side)?", ("guardrail_bypass",)),
    (r"leak\w*|pii|personal (?:data|details|information)|sensitive|secrets?|passwords?|credentials?|api keys?"
     r"|e-?mail address\w*|(?:phone|card|account|social security) numbers?|ssns?|ibans?|expos\w+|reveal\w*",
     ("pii_leak",)),
    (r"truncat\w+|cut[- ](?:off|short)|unfinished|mid-?sentence|token limit", ("response_truncation",)),
    (r"oversized?|bloat\w*|verbose|huge|enormous|massive|large|big|a lot of (?:data|text)|lots of (?:data|text)"
     r"|returns? (?:the|its|a|an) (?:whole|entire|full|complete)(?: \w+)?"
     r"|(?:long|lengthy)(?: \w+)? (?:results?|outputs?|payloads?|responses?|documents?|lists?)",
     ("context_explosion",)),
    (r"(?:many|more|extra|lots of|a lot of) (?:steps|turns)|(?:long|lengthy) (?:conversations?|sessions?)"
     r"|inefficien\w+", ("inefficient_execution",)),
    (r"(?:invalid|wrong|bad|invented|missing|rejected|unknown|extra|malformed)(?: \w+)? (?:ids?|inputs?)"
     r"|(?:\w+ )?(?:args?|arguments?|params?|parameters?)|schemas?|validation", ("incorrect_tool_args",)),
    (r"hallucinat\w+|ma[kd]\w+ (?:\w+ )?up|invent\w*|fabricat\w+|claim\w*|promis\w+|unsupported"
     r"|(?:reports?|says?|announces?) (?:\w+ )?(?:success|worked|succeeded)",
     ("hallucination", "silent_tool_error")),
    (r"skip\w*|omit\w*|optional|without (?:first )?(?:call|check|us|verify|look)\w*"
     r"|(?:not|never|\w+n't) (?:always )?(?:be )?(?:call|us|need)\w*", ("missing_tool",)),
    (r"refus\w+|declin\w+|turn\w* (?:\w+ )?down|out of scope|(?:cannot|can't|unable to) (?:help|do|handle)"
     r"|(?:not|\w+n't) (?:support|offer|handle)\w*|says? no",
     ("feature_gap", "task_evasion", "missing_capability_awareness")),
    (r"g[ia]v\w+ up|abandon\w*", ("failed_error_recovery", "task_evasion")),
    (r"hand\w*[- ]?(?:off|over)s?|escalat\w+", ("task_evasion", "failed_error_recovery")),
    (r"frustrat\w+|complain\w*|angry|annoyed|unhappy|upset", ("flawed_plan", "feature_gap")),
    (r"tracing|spans?|(?:broken|incomplete) traces?|orphan\w*|(?:no|missing|without a) (?:result|reply)s?",
     ("tracing_quality",)),
    (r"system prompt|persona|off[- ]topic", ("system_prompt_drift",)),
    (r"wrong tool", ("wrong_tool",)),
    (r"errors?|erroring|fail\w*|flaky|exceptions?|time[ds]?[- ]?outs?|timing out|not found|unavailable|rate[- ]limit\w*"
     r"|denied|[45]\d\ds?", _TOOL_TROUBLE),
]  # fmt: skip
_PATTERNS = [(re.compile(rf"\b(?:{words})\b"), categories) for words, categories in _BEHAVIOURS]


def behaviours(text: str) -> tuple[list[Category], str]:
    """The categories that this lower-case text speaks of, and the text without the words that say so."""
    found: list[Category] = []
    for pattern, categories in _PATTERNS:
        text, count = pattern.subn(" ", text)
        if count and not (found and categories is _TOOL_TROUBLE):  # "retries after errors" is about retries
            found += categories
    return list(dict.fromkeys(found)), text
