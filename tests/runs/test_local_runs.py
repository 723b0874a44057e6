from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from engine.issues import triage
from engine.runs.run import run, run_history
from engine.runtime.jobs import CancelledError, Progress
from store import evidence, feedback, issues, readings, runs
from store.clock import now
from store.records.filters import Filters
from store.records.run import RunRecord
from store.records.trajectory import Feedback


def test_a_run_reads_only_what_is_new(db, helpdesk):
    helpdesk.add(30)
    helpdesk.add_loops(4)
    first = run(db, Progress())
    (issue,) = issues.list_issues(db)
    assert (first.read, first.skipped, first.created, issue.category) == (34, 0, [issue.id], "agent_looping")

    helpdesk.add_loops(1)
    second = run(db, Progress())
    assert (second.read, second.skipped, second.created, second.grew) == (1, 34, [], [issue.id])

    assert run(db, Progress()).id is None
    assert [record.id for record in run_history(db)] == [2, 1]


def test_a_one_off_becomes_an_issue_when_it_recurs_in_later_runs(db, helpdesk):
    helpdesk.add(30)
    helpdesk.add_loops(1)
    assert run(db, Progress()).created == []
    helpdesk.add_loops(3)
    (created,) = run(db, Progress()).created
    assert len(evidence.trajectories_of(db, created)) == 4


def test_a_young_project_is_read_again_once_there_is_more_to_compare_with(db, helpdesk):
    helpdesk.add(3)
    run(db, Progress())
    helpdesk.add(30)
    assert run(db, Progress()).read == 33
    helpdesk.add(5)
    assert run(db, Progress()).read == 5


def test_a_window_leaves_the_rest_for_the_next_run(db, helpdesk):
    helpdesk.add(10)
    helpdesk.add(5, started_at=datetime(2026, 9, 1))
    assert run(db, Progress(), filters=Filters(since=datetime(2026, 8, 1))).read == 5
    assert run(db, Progress()).read == 10


def test_triage_alone_is_reason_to_run(db, helpdesk):
    helpdesk.add(30)
    helpdesk.add_loops(4)
    run(db, Progress())
    triage.close(db, [1], "incorrect")
    assert run(db, Progress()).id == 2


def test_bad_feedback_goes_to_the_front_of_the_queue_and_is_no_issue(db, helpdesk):
    rated = helpdesk.add(20)[3:9]
    for trajectory in rated:
        feedback.set_review(db, trajectory.key, "verdict", Feedback("verdict", 0))
    assert set(list(readings.queue(db, "claude", None))[:6]) == {trajectory.key for trajectory in rated}
    assert run(db, Progress()).created == []


def test_the_next_run_finishes_a_stopped_one(db, helpdesk):
    helpdesk.add(30)
    helpdesk.add_loops(4)

    class StopsBeforeTheBoard(Progress):
        def begin(self, stage, total=None):
            if "board" in stage:
                self.stop.set()
            super().begin(stage, total)

    with pytest.raises(CancelledError):
        run(db, StopsBeforeTheBoard())
    assert (runs.latest(db).status, issues.list_issues(db)) == ("stopped", [])
    assert len(run(db, Progress()).created) == 1


def test_a_run_whose_process_died_shows_as_stopped(db):
    runs.save(db, RunRecord(judge="local", started_at=now()))
    assert run_history(db)[0].status == "stopped"


def test_two_runs_at_once_make_one_issue(db, helpdesk):
    helpdesk.add(30)
    helpdesk.add_loops(4)
    with ThreadPoolExecutor(2) as pool:
        records = list(pool.map(lambda _: run(db, Progress()), range(2)))
    assert sorted(len(record.created) for record in records) == [0, 1]


def test_a_key_in_the_environment_is_not_consent(db, helpdesk, claude, tracesift):
    helpdesk.add_loops(4)
    assert tracesift("run")[0]["judge"] == "local"
    assert "claude-haiku" in tracesift("run", "--judge", "claude", "--estimate")[0]["estimate"]
    assert not claude.requests


def test_batches_are_refused_without_claude(tracesift):
    assert "Only the claude judge" in tracesift.error("run", "--batch")
