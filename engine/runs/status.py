"""Where a project stands: what the last run changed, and the one thing to do next."""

from dataclasses import dataclass
from typing import Literal

from engine.issues.listing import arrange
from engine.screening.staleness import due_count
from store import issues, runs, trajectories
from store.database import Database
from store.records.issue import BoardRow
from store.records.run import RunRecord

Step = Literal["import", "first run", "run", "triage", "explore"]
Change = Literal["back", "new", "rising"]


@dataclass
class Status:
    conversations: int
    unread: int  # new or changed, or not yet read by a detector that is
    last_run: RunRecord | None
    active: list[BoardRow]  # the issues that are not closed, worst first

    @property
    def untriaged(self) -> list[BoardRow]:
        return [row for row in self.active if row.issue.status == "open" and (row.untouched or row.returned)]

    @property
    def next_step(self) -> Step:
        if not self.conversations:
            return "import"
        if self.last_run is None:
            return "first run"
        if self.unread:
            return "run"
        return "triage" if self.untriaged else "explore"

    def changes(self, row: BoardRow) -> list[Change]:
        found: dict[Change, bool] = {
            "back": row.returned,
            "new": self.last_run is not None and row.issue.id in self.last_run.created,
            "rising": row.rising,
        }
        return [change for change, holds in found.items() if holds]


def project_status(db: Database) -> Status:
    return Status(
        trajectories.count(db),
        due_count(db),
        runs.latest(db),
        arrange(issues.board_rows(db), "severity"),
    )
