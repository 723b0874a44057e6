"""One entry of the triage log."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

ActionKind = Literal[
    "create",
    "name",
    "description",
    "category",
    "severity",
    "status",
    "close",
    "merge",
    "tag",
    "untag",
    "comment",
    "flag",
    "remove_evidence",
    "split",
    # Only runs make these.
    "raise",
    "return",
    "lapse",
]
STATUS_KINDS: tuple[ActionKind, ...] = ("status", "close", "merge", "return", "lapse")


class Action(Struct, kw_only=True):
    id: int = 0
    batch: int = 0
    made_at: datetime = datetime.min
    by_person: bool = True
    kind: ActionKind
    issue: int
    value: str = ""  # the new name, severity, tag and so on; the reason, for a close or a return
    target: int | None = None  # the other issue of a merge or split
    count: int = 0  # of conversations flagged, removed or split off
    undone: bool = False
    preference_off: bool = False
