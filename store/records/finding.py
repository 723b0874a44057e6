"""What screening suspects, and the groups of it that an investigation hands to the board."""

from typing import Any

from pydantic import BaseModel

from store.vocabulary import Category, Severity


class Rule(BaseModel):
    """A detector with the parameters that narrow it to one cause. It can be run on any trajectory."""

    detector: str
    parameters: dict[str, Any] = {}


class Finding(BaseModel):
    trajectory: int
    turns: list[int]  # turn keys; the first is the point of failure
    category: Category
    detector: str  # also "watch" for a line of the Agent Overview, or a hosted judge's name
    signature: str  # names the mechanism: findings of one cause share it, in every run
    reason: str
    tool: str | None = None
    details: dict[str, Any] = {}  # the detector's own facts, for naming and describing the group


class Proposal(BaseModel):
    """One cause, with every finding of it so far."""

    signature: str
    name: str
    description: str
    category: Category
    severity: Severity
    findings: list[Finding]
    tool: str | None = None
    proposed_actions: list[str] = []
    rule: Rule | None = None  # set where a detector can find this cause again
    question: str | None = None  # a statement that a judge can check, where no rule can
    one_off: bool = False  # too little for a new issue, though it may join an existing one
