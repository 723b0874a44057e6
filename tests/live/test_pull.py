import json
import time
from datetime import timedelta

import pytest

from engine.live import pull as pulling
from engine.live.langsmith_api import Credentials
from engine.live.pull import pull_langsmith
from engine.runtime.jobs import Progress
from engine.safekeeping.deletion import delete_conversations
from store import trajectories
from store.clock import now
from store.errors import TracesiftError
from tests.support.langsmith_stand_in import PROJECT
from tests.support.paths import SHARED, needs_shared
from tests.support.stand_in import HttpError, in_turn, rate_limited

HOUR = timedelta(hours=1)
FIRST, SECOND = "0-a7f3c9e1", "1-a7f3c9e1"  # the first threads that `add_runs` makes


def pull(db, since=None):
    return pull_langsmith(db, PROJECT, Credentials(), Progress(), since)


def stored(db):
    return {t.id: t for t in trajectories.load(db, trajectories.keys(db))}


def add_runs(langsmith, count, ago=HOUR):
    first = len(langsmith.runs)
    return [
        langsmith.add_run(f"{n}-a7f3c9e1", f"Question {n}", "Answer", ago=ago)
        for n in range(first, first + count)
    ]


def test_the_command_pulls_every_page_of_every_age_with_feedback(tracesift, langsmith, db):
    runs = add_runs(langsmith, 7) + add_runs(langsmith, 1, timedelta(days=500))
    langsmith.add_feedback(runs[0], 0)
    (report,) = tracesift("pull", "langsmith", PROJECT)
    assert (report["runs"], report["feedback"], report["added"]) == (8, 1, 8)
    assert [(entry.key, entry.score) for entry in stored(db)[FIRST].feedback] == [("thumbs", 0)]
    assert langsmith.rejections == []


def test_a_later_pull_fetches_only_what_is_new_or_late(langsmith, db):
    old = add_runs(langsmith, 4)
    langsmith.add_feedback(old[0], 1, ago=HOUR)
    pull(db)
    langsmith.served.clear()
    (late,) = add_runs(langsmith, 1, timedelta(minutes=2))
    langsmith.add_feedback(old[1], 0)
    assert pull(db).added == 1
    assert langsmith.served == [late["id"], langsmith.feedback[-1]["id"]]
    pull(db)
    assert [len(stored(db)[name].feedback) for name in (FIRST, SECOND)] == [1, 1]


def test_a_run_that_ends_long_after_it_was_pulled_is_fetched_again(langsmith, db):
    run = langsmith.add_run("slow", "Research this.", None, ago=5 * HOUR)
    pull(db)
    pull(db)
    langsmith.finish(run, "Done at last.")
    pull(db)
    assert [turn.text for turn in stored(db)["slow"].turns] == ["Research this.", "Done at last."]
    assert pull(db).runs == 0


def test_it_waits_as_long_as_a_rate_limit_asks(langsmith, db):
    add_runs(langsmith, 1)
    times, replies = [], in_turn(*[rate_limited(1)] * 3, None)
    langsmith.script = lambda query: times.append(time.monotonic()) or replies(query)
    assert pull(db).added == 1
    assert all(times[n + 1] - times[n] >= 1 for n in range(3))


@pytest.mark.parametrize("cursor_expires", [False, True])
def test_an_interrupted_pull_goes_on_where_it_stopped(langsmith, db, monkeypatch, cursor_expires):
    monkeypatch.setattr(pulling, "RECORDS_PER_IMPORT", 3)
    add_runs(langsmith, 8)
    langsmith.script = lambda query: HttpError(403) if query.get("cursor") == "6" else None
    with pytest.raises(TracesiftError, match="failed"):
        pull(db)
    langsmith.script = in_turn(HttpError(400), None) if cursor_expires else None
    assert pull(db).runs == (8 if cursor_expires else 2)
    assert len(stored(db)) == 8


def test_since_limits_the_first_pull_and_reaches_back_later(langsmith, db):
    add_runs(langsmith, 1)
    add_runs(langsmith, 1, 48 * HOUR)
    assert pull(db, now() - 2 * HOUR).added == 1
    assert pull(db).added == 0
    assert pull(db, now() - 72 * HOUR).added == 1


def test_a_deleted_conversation_is_not_brought_back(langsmith, db):
    runs = add_runs(langsmith, 2)
    pull(db)
    delete_conversations(db, [stored(db)[FIRST].key], Progress())
    langsmith.add_run(FIRST, "And another thing", "Answer", ago=timedelta(seconds=1))
    langsmith.add_feedback(runs[0], 0)
    pull(db, now() - 2 * HOUR)
    assert list(stored(db)) == [SECOND]


def test_failures_are_one_line_that_names_the_cause(tracesift, langsmith, monkeypatch):
    assert "no project named 'typo'" in tracesift.error("pull", "langsmith", "typo")
    monkeypatch.setenv("LANGSMITH_API_KEY", "wrong")
    assert "refused the API key" in tracesift.error("pull", "langsmith", PROJECT)


def test_the_environments_key_is_never_sent_to_a_typed_address(langsmith, db):
    with pytest.raises(TracesiftError, match="Give the API key"):
        pull_langsmith(db, PROJECT, Credentials(endpoint=langsmith.url), Progress())


@needs_shared
def test_a_pull_gives_what_an_import_of_the_same_runs_gives(tracesift, langsmith):
    path = SHARED / "formats/sdk/langsmith-langgraph/runs.query.jsonl"
    feedback = path.with_name("feedback.jsonl")
    langsmith.runs, langsmith.page_size = list(map(json.loads, path.read_text().splitlines())), 20
    langsmith.feedback = [{"trace_id": None} | json.loads(line) for line in feedback.read_text().splitlines()]
    tracesift("pull", "langsmith", PROJECT, "--since", "2026-12-31")
    tracesift("import", path, feedback, "--project", "imported")
    assert tracesift("traces", "export") == tracesift("traces", "export", "--project", "imported") != []
