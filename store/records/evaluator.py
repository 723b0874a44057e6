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
Grade = Literal["PASS", "FAIL", "SKIPPED"]


class Check(BaseModel):
    """One way to spot the failure. Exactly one of `rule`, `code` and `question` is set."""

    rule: Rule | None = None
    code: str | None = None
    question: str | None = None
    signature: str | None = None  # of the cause that it was proposed for

    @property
    def kind(self) -> CheckKind:
        return "rule" if self.rule else "question" if self.code is None else "code"


class Evaluator(BaseModel):
    """It hits a trajectory that any of its checks hits. A merged issue has a check for each cause."""

    issue: int
    checks: list[Check]
    author: Author = "run"
    note: str = ""  # how Claude's attempt went, once it has made one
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
    signature: str | None = None  # of a rule's finding


class Case(Struct, gc=False):
    """A trajectory that an evaluator is tested on."""

    issue: int
    trajectory: int
    id: str
    is_evidence: bool
    verdict: bool | None  # whether a person said that it shows the failure
    outcome: Outcome | None  # None until its present content is tested
    turns: list[int]
    reason: str

    @property
    def should_hit(self) -> bool:
        """What the person said, or else the board."""
        return self.is_evidence if self.verdict is None else self.verdict

    @property
    def grade(self) -> Grade:
        if self.outcome not in ("hit", "clear"):
            return "SKIPPED"
        return "PASS" if self.should_hit == (self.outcome == "hit") else "FAIL"


class Figures(Struct):
    """Counts of tested cases. The last four rest on people's verdicts, and the others on the board."""

    caught: int = 0
    evidence: int = 0
    false_alarms: int = 0
    clean: int = 0
    skipped: int = 0  # evidence is still counted above; a skipped clean one is not
    untested: int = 0
    confirmed_caught: int = 0
    confirmed: int = 0
    cleared_flagged: int = 0
    cleared: int = 0


class Period(Struct):
    start: datetime
    hits: int
    scored: int
