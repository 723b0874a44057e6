"""What a release stored opens whole, and a run respects it. make_release.py writes the files under releases/."""

import json
import lzma
from functools import cache
from pathlib import Path

import pytest

from engine.runtime.projects import open_project
from tests.support.chats import write_chats

RELEASES = sorted((Path(__file__).parent / "releases").iterdir())
# A run works these out again, from the conversations.
RECOUNTED = {"caught", "evidence", "false_alarms", "clean", "skipped", "untested", "test", "by_people"}
RECOUNTED |= {"confirmed_caught", "confirmed", "cleared_flagged", "cleared", "hits", "scored", "errors"}
PEOPLES_WORK = [
    ["traces", "export"],
    ["overview", "preferences"],
    ["datasets", "show", "Loops"],
    ["queues", "show", "Weekly"],
    ["searches", "list"],
    ["settings", "show"],
]


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def project(release, home):
    home.mkdir()
    (home / "default.duckdb").write_bytes(lzma.decompress((release / "project.xz").read_bytes()))


@pytest.fixture
def restored(release, tmp_path, tracesift):
    (tmp_path / "backup.zip").write_bytes(lzma.decompress((release / "backup.zip.xz").read_bytes()))
    tracesift("restore", tmp_path / "backup.zip")


@cache
def expected(release):
    return json.loads(lzma.decompress((release / "expected.json.xz").read_bytes()))


def shown_then(release, *command):
    return next(each["rows"] for each in expected(release)["shown"] if each["command"] == list(command))


def cut_to(now, then):
    """`now` without the fields that were added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: cut_to(value, then[name]) for name, value in now.items() if name in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(cut_to, now, then))
    return now


def definitions(evaluators):
    """Without figures, and without the sentence that describes each check."""
    return [
        {name: value for name, value in row.items() if name not in RECOUNTED}
        | {"checks": [{k: v for k, v in check.items() if k != "description"} for check in row["checks"]]}
        for row in evaluators
    ]


@pytest.mark.parametrize("source", ["project", "restored"])
def test_every_command_shows_what_the_release_showed(request, source, release, tracesift):
    request.getfixturevalue(source)
    for each in expected(release)["shown"]:
        now, then = tracesift(*each["command"]), each["rows"]
        if each["command"] == ["evaluators", "list"]:
            now, then = definitions(now), definitions(then)
        assert cut_to(now, then) == then, each["command"]


def test_no_row_is_lost(release, project):
    db = open_project()
    counts = dict(expected(release)["row_counts"])
    lines, unanswered = counts.pop("watched_lines"), counts.pop("unanswered_watches")  # now in `readings`
    watching = "FROM readings WHERE starts_with(reader, 'watch:')"
    assert db.rows(f"SELECT count(DISTINCT reader), count(*) - count(version) {watching}") == [
        (lines, unanswered)
    ]
    for table, count in counts.items():
        assert db.value(f"SELECT count(*) FROM {table}") >= count, table


@pytest.mark.parametrize("source", ["project", "restored"])
def test_a_run_doubles_no_issue_and_reopens_nothing(request, source, release, tracesift):
    request.getfixturevalue(source)
    before = {row["id"]: row for row in shown_then(release, "issues", "list", "--all")}
    tracesift("run", "--min-turns", 1)  # a filter makes the detectors read everything again
    tracesift("run")
    after = {row["id"]: row for row in tracesift("issues", "list", "--all")}
    for issue, old in before.items():
        kept = ["status", "close_reason", "merged_into", "tags", *old["set_by_person"]]
        assert [after[issue][field] for field in kept] == [old[field] for field in kept], old["name"]
        if old["status"] != "closed" and all(cause["rule"] for cause in old["causes"]):
            assert set(after[issue]["traces"]) == set(old["traces"]), old["name"]
    for new in (after[issue] for issue in after.keys() - before.keys()):
        for old in (row for row in before.values() if row["category"] == new["category"]):
            assert len(set(new["traces"]) & set(old["traces"])) < len(new["traces"]) / 2, (new, old)
    for command in PEOPLES_WORK:
        then = shown_then(release, *command)
        assert cut_to(tracesift(*command), then) == then, command
    written = [
        row for row in definitions(shown_then(release, "evaluators", "list")) if row["author"] != "run"
    ]
    assert (
        cut_to(
            [row for row in definitions(tracesift("evaluators", "list")) if row["author"] != "run"], written
        )
        == written
    )


def test_its_evaluators_catch_their_failures_before_any_run(release, project, tracesift, tmp_path):
    export = write_chats(tmp_path / "export.jsonl", shown_then(release, "traces", "export"))
    hits = {(hit["issue"], hit["id"]) for hit in tracesift("evaluate", export, exits=3)}
    enabled = [row for row in shown_then(release, "evaluators", "list") if row["enabled"]]
    assert {row["kind"] for row in enabled} == {"rule", "code", "question"}
    for row in enabled:
        caught = [name for issue, name in hits if issue == row["issue"]]
        assert len(caught) >= (row["caught"] if row["kind"] != "question" else 1) > 0, row["name"]


def test_a_deleted_conversation_stays_deleted(release, project, tracesift, tmp_path):
    (report,) = tracesift("import", write_chats(tmp_path / "again.jsonl", [expected(release)["deleted"]]))
    assert (report["added"], report["forgotten"]) == (0, 1)
