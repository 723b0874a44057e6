"""A recurring failure, and the trajectories that show it."""

import hashlib
from datetime import datetime
from functools import lru_cache
from typing import Literal

from pydantic import BaseModel

from store.records.finding import Rule
from store.vocabulary import Category, CloseReason, Severity, Status

EvidenceSource = Literal["run", "evaluator", "person"]

FINGERPRINT = "sha256:"


@lru_cache(maxsize=4096)
def fingerprint(signature: str) -> str:
    """Identifies a signature without its text, which can quote a conversation. Compare causes by this."""
    if signature.startswith(FINGERPRINT):
        return signature
    return FINGERPRINT + hashlib.sha256(signature.encode()).hexdigest()[:24]


class Cause(BaseModel):
    """A mechanism that an issue collects evidence of. A merge gives an issue several."""

    signature: str  # only its fingerprint, from the deletion of what it quoted until the next run
    tool: str | None = None
    rule: Rule | None = None
    question: str | None = None
    detector: str | None = None


class Issue(BaseModel):
    id: int
    name: str
    description: str = ""
    category: Category
    severity: Severity
    status: Status = "open"
    close_reason: CloseReason | None = None  # also None when merged, or when no evidence is left
    merged_into: int | None = None
    tags: list[str] = []
    proposed_actions: list[str] = []
    causes: list[Cause] = []
    set_by_person: list[str] = []  # names of the fields that a run must leave alone
    learned_from: list[int] = []  # the preferences that set its severity or tags
    created_at: datetime
    status_changed_at: datetime

    @property
    def is_dismissed(self) -> bool:
        return self.close_reason in ("incorrect", "not-important")


class Evidence(BaseModel):
    issue: int
    trajectory: int
    turns: list[int]  # turn keys; the first is the point of failure
    reason: str
    source: EvidenceSource = "run"
    signature: str | None = None
    removed: bool = False  # a person said that it does not show the issue: a counter-example
    happened_at: datetime | None = None  # filled in by the store


class BoardRow(BaseModel):
    """An issue with its figures. Conversations without a time are in `count` and `share` only."""

    issue: Issue
    count: int = 0
    share: float = 0.0  # of all conversations in the project
    trend: list[int] = []  # per period, oldest first
    rising: bool = False
    first_seen: datetime | None = None
    last_seen: datetime | None = None
    returned: bool = False  # a run reopened it, and nobody has changed its status since
    untouched: bool = False  # nobody has acted on it yet
