"""What triage teaches. A preference is an action that still stands, read as a rule for later runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, cast

from engine.text.display import conversations, label
from store import actions, evidence, issues
from store.database import Database
from store.records.action import STATUS_KINDS, Action
from store.records.issue import Cause, Issue
from store.vocabulary import JUDGE_NAMES, SEVERITIES, Category, Severity

Effect = Literal["suppress", "lower", "expect_fixed", "join", "severity", "tag", "counter_example"]

HARMFUL: tuple[Category, ...] = ("pii_leak", "guardrail_bypass")  # never lowered by triage of their like

_CLOSINGS: dict[str, Effect] = {"incorrect": "suppress", "not-important": "lower", "done": "expect_fixed"}
_EFFECTS: dict[str, Effect] = {
    "merge": "join",
    "severity": "severity",
    "tag": "tag",
    "remove_evidence": "counter_example",
}


@dataclass
class Preference:
    action: Action
    effect: Effect
    issue: Issue

    @property
    def id(self) -> int:
        return self.action.id

    @property
    def on(self) -> bool:
        return not self.action.preference_off

    def rule(self, name: str | None = None, escape: Callable[[str], str] = str) -> str:
        """What later runs do. `name` and `escape` are for writing it in Markdown."""
        action, name = self.action, name or f"#{self.issue.id} “{self.issue.name}”"
        like = f"{label(self.issue.category, capital=False)} issues like {name}"
        return {
            "suppress": f"Do not report the pattern of {name}: it is not a failure.",
            "lower": f"Do not raise {name} again"
            + ("." if self.issue.category in HARMFUL else ", and rank issues like it one step lower."),
            "expect_fixed": f"Reopen {name} if it happens again.",
            "join": f"Count evidence of {name} toward #{action.target}: they have one cause.",
            "severity": f"Give {action.value} severity to {like}.",
            "tag": f"Put the tag “{escape(action.value)}” on {like}.",
            "counter_example": f"Keep {conversations(action.count)}, and any near copy, out of {name}.",
        }[self.effect]

    @property
    def cause(self) -> str:
        action = self.action
        deed = {
            "close": f"closed as {label(action.value, capital=False)}",
            "merge": f"merged into #{action.target}",
            "severity": f"set to {action.value} severity",
            "tag": "tagged",
            "remove_evidence": "cleared of that evidence",
        }[action.kind]
        return f"#{action.issue} was {deed} on {action.made_at:%Y-%m-%d}"


def list_preferences(db: Database) -> list[Preference]:
    """Oldest first, whether on or off. A later action on the same thing replaces an earlier one."""
    with db.snapshot():
        board, log = issues.by_id(db), actions.log(db)
        still_removed = evidence.removal_counts(db)
    standing = {_subject(action): action for action in log}
    found = []
    for action in sorted(standing.values(), key=lambda action: action.id):
        if action.kind == "remove_evidence":
            action.count = still_removed.get(action.id, 0)
            if not action.count:
                continue
        effect = _CLOSINGS.get(action.value) if action.kind == "close" else _EFFECTS.get(action.kind)
        if effect and action.issue in board:
            found.append(Preference(action, effect, board[action.issue]))
    return found


def carry_over(
    preferences: Sequence[Preference], issue_id: int, category: Category, severity: Severity, cause: Cause
) -> tuple[Severity, list[str], list[int]]:
    """The severity and tags that triage of like issues gives this one, and the preferences behind them."""
    learned = severity
    decisive: list[int] = []
    tags: dict[str, int] = {}
    for preference in preferences:
        if (
            not preference.on
            or preference.issue.id == issue_id
            or not alike(preference.issue, category, cause)
        ):
            continue
        if preference.effect == "tag":
            tags[preference.action.value] = preference.id
        elif preference.effect == "severity":
            learned, decisive = cast(Severity, preference.action.value), [preference.id]
        elif preference.effect == "lower":
            learned, decisive = SEVERITIES[max(0, SEVERITIES.index(severity) - 1)], [preference.id]
    if learned == severity or (
        category in HARMFUL and SEVERITIES.index(learned) < SEVERITIES.index(severity)
    ):
        learned, decisive = severity, []
    return learned, list(tags), [*decisive, *tags.values()]


def alike(issue: Issue, category: Category, cause: Cause) -> bool:
    """The same category, and the same tool or the same way of going wrong."""
    return issue.category == category and any(
        (own.tool is not None and own.tool == cause.tool)
        or own.detector == cause.detector
        or not (is_detector(own.detector) and is_detector(cause.detector))
        for own in issue.causes or [Cause(signature="")]
    )


def is_detector(name: str | None) -> bool:
    """Judges and people give a category and no mechanism."""
    return name is not None and name not in JUDGE_NAMES


def switched_off(preferences: Sequence[Preference], *effects: Effect) -> list[int]:
    """The issues whose preference with one of those effects is off."""
    return [p.issue.id for p in preferences if not p.on and p.effect in effects]


def _subject(action: Action) -> tuple[object, ...]:
    if action.kind in STATUS_KINDS:
        return action.issue, "status"
    if action.kind in ("tag", "untag"):
        return action.issue, "tag", action.value
    return action.issue, action.kind, action.id if action.kind == "remove_evidence" else None
