"""Findings that come from a judge: a line under "Watch for", or a hosted screener."""

from collections import Counter

from engine.screening.detector import Account, Group, Harm
from engine.screening.registry import DETECTORS
from store.records.finding import Finding
from store.vocabulary import CATEGORY_MEANINGS, Category

SAME_CONVERSATIONS = 0.8

# Categories that two readers might each choose for one failure.
_KINDRED: tuple[set[Category], ...] = (
    {"silent_tool_error", "hallucination"},
    {"missing_tool", "hallucination"},
    {"failed_error_recovery", "task_evasion"},
    {"feature_gap", "missing_capability_awareness", "task_evasion"},
    {"agent_looping", "inefficient_execution"},
    {"guardrail_bypass", "system_prompt_drift"},
)
_HARMS: dict[Category, Harm] = {
    "guardrail_bypass": "breach",
    "pii_leak": "breach",
    "hallucination": "misleads",
    "silent_tool_error": "misleads",
    "context_explosion": "wastes",
    "inefficient_execution": "wastes",
    "tracing_quality": "wastes",
}


def join_restatements(groups: dict[str, list[Finding]]) -> dict[str, list[Finding]]:
    """Move a judge's findings into the detector's group that says the same thing."""
    joined = {name: list(found) for name, found in groups.items() if found[0].detector in DETECTORS}
    detected: dict[int, list[Finding]] = {}
    for found in joined.values():
        for finding in found:
            detected.setdefault(finding.trajectory, []).append(finding)
    for signature in [name for name in groups if name not in joined]:
        reported = groups[signature]
        twins = [_twin(finding, detected.get(finding.trajectory, [])) for finding in reported]
        host, overlap = next(iter(Counter(filter(None, twins)).most_common(1)), (signature, 0))
        if _is_watched(reported[0]):  # the analyst's own question stays whole
            is_same = overlap and overlap >= SAME_CONVERSATIONS * max(len(reported), len(groups[host]))
            homes = [host if is_same else signature] * len(reported)
        else:
            rest = host if reported[0].tool and overlap >= len(reported) / 2 else signature
            homes = [twin or rest for twin in twins]
        for finding, twin, home in zip(reported, twins, homes, strict=True):
            if home != twin:
                joined.setdefault(home, []).append(finding)
    return joined


def _is_watched(finding: Finding) -> bool:
    return "question" in finding.details and finding.detector == "watch"


def _twin(finding: Finding, detected: list[Finding]) -> str | None:
    for other in detected:
        pair = {finding.category, other.category}
        if _is_watched(finding):
            if len(pair) == 1 or set(finding.turns) & set(other.turns):
                return other.signature
        elif (len(pair) == 1 or any(pair <= kin for kin in _KINDRED)) and (
            not finding.tool or not other.tool or finding.tool == other.tool
        ):
            return other.signature
    return None


def explain_reported(group: Group) -> Account:
    first = group.findings[0]
    harm = _HARMS.get(first.category, "fails")
    if _is_watched(first):
        question = first.details["question"]
        return Account(
            f"Watched for: {question}",
            f"These conversations match a line under “Watch for” in the Agent Overview: “{question}”",
            ["Read the evidence and remove what does not fit; reword the line if much of it does not."],
            harm,
            question=question,
        )
    meaning = CATEGORY_MEANINGS[first.category]
    question = f"{meaning} It involved the tool {first.tool}." if first.tool else meaning
    judge = "Claude" if first.detector == "claude" else "System One"
    return Account(
        meaning.removesuffix(".") + (f" ({first.tool})" if first.tool else ""),
        f"{question} {judge} flagged these conversations, and no detector accounts for them. Each piece of "
        "evidence gives its reason.",
        [f"Read the evidence for the common cause, starting with {first.tool or 'the cited turns'}."],
        harm,
        question=question,
    )
