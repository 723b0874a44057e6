"""What a run did, and what its investigator concluded."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from store.records.filters import Filters
from store.vocabulary import Category, JudgeName, Severity

RunStatus = Literal["running", "done", "stopped", "failed"]


class RunRecord(BaseModel):
    id: int | None = None  # None for a run that found nothing new, which is not kept
    judge: JudgeName
    filters: Filters | None = None
    status: RunStatus = "running"
    started_at: datetime
    finished_at: datetime | None = None
    read: int = 0  # by the detectors
    skipped: int = 0  # unchanged since an earlier run, or outside the filters
    judged: int = 0  # by a hosted screener
    not_judged: int = 0
    investigated: int = 0  # groups
    not_investigated: int = 0
    findings: int = 0  # in the conversations that were read
    suppressed: int = 0  # of those, by the Agent Overview
    created: list[int] = []  # issue ids
    grew: list[int] = []
    reopened: list[int] = []
    spent_usd: float = 0.0
    spent_tokens: int = 0
    notes: list[str] = []
    error: str | None = None
    revision: int = 0  # of the trajectories, and of triage and the Overview, when it began
    memory_revision: int = 0
    profile_size: int = 0  # conversations in the project when the detectors last read all of them


class Conclusion(BaseModel):
    name: str
    description: str
    category: Category
    severity: Severity
    proposed_actions: list[str]
    question: str


class Ruling(BaseModel):
    size: int  # conversations in the group when it was investigated
    conclusion: Conclusion | None  # None where the group was rejected
    model: str = "unknown"
    split: bool = False  # it is one part of a detector's group, so that detector's rule is too wide for it
