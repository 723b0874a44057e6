"""What tells whether a trajectory shows an issue, and what it said."""

from datetime import datetime
from typing import Literal

from msgspec import Struct
from pydantic import BaseModel

from store.records.finding import Rule

CheckKind = Literal["rule", "code", "question"]
Author = Literal["run", "claude", "person"]
Outcome = Literal["hit", "clear", "skipped", "error"]
Purpose = Literal["test", "monitor"]


class Check(BaseModel):
    """One way to spot the failure. Exactly one field is set."""

    rule: Rule | None = None
    code: str | None = None
    question: str | None = None

    @property
    def kind(self) -> CheckKind:
        return "rule" if self.rule else "question" if self.code is None else "code"


class Evaluator(BaseModel):
    """It hits a trajectory that any of its checks hits. A merged issue has a check for each cause."""

    issue: int
    checks: list[Check]
    author: Author = "run"
    signatures: list[str] = []  # of the causes that the checks were made for
    drafted: bool = False  # Claude has had its turn
    note: str = ""  # what Claude said about its attempt
    assertions: list[tuple[str, str]] = []  # keys and comments that Claude wrote for the issue's examples
    enabled: bool = False
    enabled_at_revision: int = 0  # trajectories that change later are monitored
    fixed_at: datetime | None = None  # when a person says that the fix went live

    @property
    def kind(self) -> CheckKind:
        return self.checks[0].kind

    @property
    def asks_a_judge(self) -> bool:
        return any(check.kind == "question" for check in self.checks)


class Result(Struct, gc=False):
    """`skipped`: the check does not apply, or the judge was unsure. `error`: it could not be made."""

    outcome: Outcome
    turns: list[int] = []  # turn keys
    reason: str = ""
