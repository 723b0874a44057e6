"""The one way to narrow trajectories, on every page and command."""

from datetime import datetime

from pydantic import BaseModel

from store.vocabulary import FeedbackKind


class Filters(BaseModel):
    """Every condition that is set must hold. A list matches a trajectory that has any of its values."""

    since: datetime | None = None
    until: datetime | None = None  # exclusive
    error: bool | None = None
    tags: list[str] = []
    metadata: dict[str, str] = {}
    tools: list[str] = []
    models: list[str] = []
    feedback: FeedbackKind | None = None
    min_latency_ms: float | None = None
    max_latency_ms: float | None = None
    min_turns: int | None = None
    max_turns: int | None = None
    issue: int | None = None
    cluster: int | None = None
    text: str | None = None  # exact, in any turn, whatever its case
    ids: list[str] = []
    keys: list[int] | None = None
