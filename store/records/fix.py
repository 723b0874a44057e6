"""A proposed fix: a diff from the fix agent, or a brief for a coding agent."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel


class Place(BaseModel):
    """A line of the agent's repository."""

    path: str
    line: int
    text: str


class Fix(BaseModel):
    issue: int
    kind: Literal["diff", "brief"]
    trajectories: list[int]  # those that it may quote
    brief: str
    diff: str = ""
    title: str = ""
    reasoning: str = ""
    note: str = ""  # why there is no diff
    commit: str = ""  # of the repository, when it was read
    created_at: datetime
    branch: str | None = None  # set once the diff is applied
    applied_at: datetime | None = None
