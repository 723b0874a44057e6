"""Pull what is new in a LangSmith project. The bookmark moves only past what is stored."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice

from engine.live.langsmith_api import Credentials, Record, RefusedQueryError, RemoteProject, remote_project
from engine.runs.imports import import_records
from engine.runtime.jobs import Progress
from store import pulls
from store.clock import as_utc, now
from store.database import Database
from store.pulls import Bookmark

LONGEST_WINDOW = timedelta(days=400)  # the API allows 401
LATENESS = timedelta(minutes=10)  # tracers send in the background, so the last minutes are asked for again
UNFINISHED_PATIENCE = timedelta(days=7)
RECORDS_PER_IMPORT = 2000
IDS_PER_QUERY = 100


@dataclass
class PullReport:
    """`runs` and `feedback` count what was fetched; the rest are as in an import."""

    runs: int = 0
    feedback: int = 0
    added: int = 0
    updated: int = 0
    rejected: int = 0

    def __str__(self) -> str:
        rejected = f" Records rejected: {self.rejected:,}." if self.rejected else ""
        fetched = f"Runs fetched: {self.runs:,}. Feedback: {self.feedback:,}."
        return f"{fetched} Conversations: {self.added:,} added, {self.updated:,} updated.{rejected}"


def pull_langsmith(
    db: Database, name: str, credentials: Credentials, progress: Progress, since: datetime | None = None
) -> PullReport:
    """`since` starts from that time, whatever was pulled before."""
    progress.begin("Pulling from LangSmith")
    with db.exclusive("pull"), remote_project(name, credentials, progress) as remote:
        return _Pull(db, name, remote, progress, since).run()


class _Pull:
    def __init__(
        self, db: Database, name: str, remote: RemoteProject, progress: Progress, since: datetime | None
    ) -> None:
        self._db, self._name, self._remote, self._progress = db, name, remote, progress
        self._started = now()
        self._report = PullReport()
        saved = pulls.bookmark(db, remote.id)
        if saved and not since:
            self._mark = saved
        else:
            # Runs can be dated before their project was made.
            start = since or min(remote.created_at, self._started - LONGEST_WINDOW)
            start = min(start, saved.runs_from) if saved else start  # leaves no gap
            self._mark = Bookmark(
                runs_from=start, feedback_from=start, unfinished=saved.unfinished if saved else {}
            )

    def run(self) -> PullReport:
        self._finish_unfinished()
        self._resume()
        start = self._mark.runs_from
        while start < self._started:
            end = min(start + LONGEST_WINDOW, self._started)
            self._pull_window((start, end))
            start = end
        self._pull_feedback()
        return self._report

    def _resume(self) -> None:
        if self._mark.window:
            try:
                self._pull_window(self._mark.window, self._mark.cursor)
            except RefusedQueryError:  # its cursor has expired: the window is fetched afresh
                self._mark.window = self._mark.cursor = None

    def _pull_window(self, window: tuple[datetime, datetime], cursor: str | None = None) -> None:
        waiting: list[Record] = []
        while True:
            self._progress.check()
            page, cursor = self._remote.runs(window, cursor)
            waiting += page
            if not cursor:
                break
            if len(waiting) >= RECORDS_PER_IMPORT:
                self._mark.window, self._mark.cursor = window, cursor
                self._store_runs(waiting)
                waiting = []
        self._mark.window = self._mark.cursor = None
        self._mark.runs_from = max(window[0], window[1] - LATENESS)
        self._store_runs(waiting)

    def _finish_unfinished(self) -> None:
        """Fetch again the runs that had not ended, however long ago they started."""
        oldest = self._started - UNFINISHED_PATIENCE
        self._mark.unfinished = {
            run: start for run, start in self._mark.unfinished.items() if start >= oldest
        }
        ids = iter(list(self._mark.unfinished))
        while some := list(islice(ids, IDS_PER_QUERY)):
            page, cursor = self._remote.runs((oldest, self._started), None, some)
            while cursor:
                more, cursor = self._remote.runs((oldest, self._started), cursor, some)
                page += more
            self._store_runs([run for run in page if run.get("end_time")])

    def _pull_feedback(self) -> None:
        feedback = self._remote.feedback(self._mark.feedback_from, self._started)
        while some := list(islice(feedback, RECORDS_PER_IMPORT)):
            self._report.feedback += len(some)
            self._import(some)
        self._mark.feedback_from = max(self._mark.feedback_from, self._started - LATENESS)
        pulls.save_bookmark(self._db, self._remote.id, self._mark)

    def _store_runs(self, runs: list[Record]) -> None:
        for run in runs:
            if run.get("end_time"):
                self._mark.unfinished.pop(run["id"], None)
            elif run.get("start_time"):
                self._mark.unfinished[run["id"]] = as_utc(datetime.fromisoformat(run["start_time"]))
        if runs:
            self._report.runs += len(runs)
            self._import(runs)
        pulls.save_bookmark(self._db, self._remote.id, self._mark)

    def _import(self, records: Iterable[Record]) -> None:
        imported = import_records(self._db, f"LangSmith: {self._name}", records, self._progress)
        self._report.added += imported.added
        self._report.updated += imported.updated
        self._report.rejected += imported.rejected
        self._progress.begin("Pulling from LangSmith")
