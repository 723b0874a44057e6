"""An issue's status and its log, as people read them."""

from engine.text.display import conversations, label
from store.records.action import Action
from store.records.issue import Issue

RETURN_REASONS = {
    "recurred": "it happened again after it was closed",
    "rose": "its rate rose while it was being watched",
    "evidence": "it has evidence again",
    "preference": "the preference that kept it closed was switched off",
}


def standing(issue: Issue) -> str:
    """The status, with the reason where it is closed."""
    if issue.status != "closed":
        return label(issue.status)
    if issue.merged_into:
        return f"Merged into #{issue.merged_into}"
    return (
        f"Closed as {label(issue.close_reason, capital=False)}" if issue.close_reason else "No evidence left"
    )


def describe(action: Action, subject: str | None = None) -> str:
    """One sentence without its full stop. `subject` names the issues, where the action stands for several."""
    issue, value = subject or f"#{action.issue}", action.value
    plain, counted = label(value, capital=False), conversations(action.count)
    return {
        "create": f"Created {issue} as “{value}”",
        "name": f"Renamed {issue} to “{value}”",
        "description": f"Rewrote the description of {issue}",
        "category": f"Changed the category of {issue} to {plain}",
        "severity": f"Set {issue} to {value} severity",
        "status": f"Reopened {issue}" if value == "open" else f"Marked {issue} as {value}",
        "close": f"Closed {issue} as {plain}",
        "merge": f"Merged {issue} into #{action.target}",
        "tag": f"Tagged {issue} “{value}”",
        "untag": f"Removed the tag “{value}” from {issue}",
        "comment": f"Commented on {issue}",
        "flag": f"Added {counted} to {issue}",
        "remove_evidence": f"Removed {counted} from {issue}",
        "split": f"Split {counted} off {issue} into #{action.target}",
        "raise": f"A run raised {issue}",
        "return": f"A run reopened {issue}: {RETURN_REASONS.get(value)}",
        "lapse": f"A run closed {issue}: no evidence is left",
    }[action.kind]
