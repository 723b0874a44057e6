import hashlib
import hmac
import json
from contextlib import closing
from datetime import datetime, timedelta

import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from engine.issues import triage
from engine.live.watch import Watch
from engine.live.webhook import SECRET_VARIABLE
from engine.runtime.jobs import CancelledError, Progress
from engine.safekeeping.deletion import delete_conversations
from store import imports, issues, settings, trajectories
from store.clock import now
from store.errors import TracesiftError
from store.pulls import WatchPlan
from tests.support.chats import looping_chats, write_chats
from tests.support.langsmith_stand_in import PROJECT
from tests.support.serving import serving

SECRET = "signing-secret"
LONG_AGO = datetime(2026, 1, 1)


class Hook:
    def __init__(self):
        self.status, self.events = 204, []

    async def take(self, request):
        body = await request.body()
        signed = request.headers["x-tracesift-timestamp"].encode() + b"." + body
        expected = "sha256=" + hmac.new(SECRET.encode(), signed, hashlib.sha256).hexdigest()
        if request.headers["x-tracesift-signature"] != expected:
            return Response(status_code=401)
        if self.status == 204:
            self.events.append(json.loads(body))
        return Response(status_code=self.status, headers={"location": "/"})


@pytest.fixture
def hook(db, monkeypatch):
    hook = Hook()
    with serving(Starlette(routes=[Route("/", hook.take, methods=["POST"])])) as url:
        settings.update(db, webhook_url=url)
        monkeypatch.setenv(SECRET_VARIABLE, SECRET)
        yield hook


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "drop").mkdir()
    return tmp_path / "drop"


@pytest.fixture
def rounds(db, folder):
    with closing(
        Watch(db, WatchPlan(folders=[str(folder)], every_seconds=0.01)).rounds(Progress())
    ) as rounds:
        yield rounds


def test_only_new_or_changed_files_are_imported_and_analysed(db, folder, rounds):
    write_chats(folder / "a.jsonl", looping_chats("a", LONG_AGO))
    write_chats(folder / "b.jsonl.part", looping_chats("unfinished", LONG_AGO))
    first, idle = next(rounds), next(rounds)
    assert (first.added, first.ran, first.errors) == (12, True, [])
    assert (idle.added, idle.ran, len(imports.history(db))) == (0, False, 1)
    delete_conversations(db, [trajectories.key_of(db, "a-0")], Progress())
    write_chats(folder / "a.jsonl", looping_chats("a", LONG_AGO) + looping_chats("b", LONG_AGO))
    assert (next(rounds).added, trajectories.count(db)) == (12, 23)


def test_new_and_reopened_issues_are_posted_signed_and_once(db, folder, hook, rounds):
    write_chats(folder / "a.jsonl", looping_chats("a", LONG_AGO))
    next(rounds)
    board = [issue.id for issue in issues.list_issues(db)]
    assert (
        [(e["event"], e["issue"]["id"]) for e in hook.events] == [("issue.created", n) for n in board] != []
    )
    triage.close(db, board, "done")
    assert next(rounds).posted == 0
    write_chats(folder / "b.jsonl", looping_chats("b", now() + timedelta(minutes=1)))
    assert next(rounds).posted == len(board)
    assert {event["event"] for event in hook.events[len(board) :]} == {"issue.reopened"}
    assert len({event["id"] for event in hook.events}) == len(hook.events)


@pytest.mark.parametrize("status", [500, 302])
def test_what_the_webhook_did_not_take_is_posted_by_a_later_watch(tracesift, db, folder, hook, status):
    write_chats(folder / "a.jsonl", looping_chats("a", LONG_AGO))
    hook.status = status
    assert f"answered {status}" in tracesift.error("watch", folder, "--once")
    hook.status = 204
    (finished,) = tracesift("watch", folder, "--once")
    assert finished["posted"] == len(hook.events) == len(issues.list_issues(db)) > 0


def test_issues_from_before_the_webhook_are_no_news(db, folder, rounds, request):
    write_chats(folder / "a.jsonl", looping_chats("a", LONG_AGO))
    next(rounds)
    hook = request.getfixturevalue("hook")
    assert (next(rounds).errors, hook.events) == ([], [])


def test_a_webhook_is_never_posted_to_unsigned(hook, rounds, monkeypatch):
    monkeypatch.delenv(SECRET_VARIABLE)
    with pytest.raises(TracesiftError, match=SECRET_VARIABLE):
        next(rounds)


def test_it_outlasts_a_missing_folder_and_allows_no_second_watch(tracesift, folder, rounds):
    next(rounds)
    assert "already being watched" in tracesift.error("watch", "--once")
    folder.rmdir()
    assert "no folder" in next(rounds).errors[0]
    folder.mkdir()
    assert next(rounds).errors == []


def test_it_pulls_and_can_be_stopped_while_it_waits(db, langsmith):
    langsmith.add_run("t", "Hello", "Hi", ago=timedelta(hours=1))
    rounds = Watch(db, WatchPlan(langsmith_project=PROJECT)).rounds(progress := Progress())
    assert next(rounds).added == 1
    progress.stop.set()
    with pytest.raises(CancelledError):
        next(rounds)


def test_batch_screens_through_message_batches(tracesift, folder, claude):
    write_chats(folder / "a.jsonl", looping_chats("a", LONG_AGO))
    tracesift("watch", folder, "--once", "--judge", "claude", "--batch")
    assert claude.batches
