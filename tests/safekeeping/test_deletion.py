from datetime import datetime

import pytest

from engine.issues import triage
from engine.runtime.jobs import Progress
from engine.safekeeping.deletion import delete_conversations
from store import actions, backup, erasure, evaluators, issues, trajectories
from store.clock import now
from store.errors import TracesiftError
from store.records.evaluator import Check, Evaluator
from tests.support.builders import conversation, stored, user
from tests.support.chats import looping_chats, write_chats
from tests.support.otlp import chat_span, trace_request

WORDS = ("quillfeather", "marzipanic", "obeliskine")
PHRASE = " ".join(WORDS)
LONG_AGO = datetime(2026, 1, 1)


def tables_that_quote(db):
    pattern = f"(?i){'|'.join(WORDS)}"
    return {
        table
        for table in db.column("SELECT table_name FROM duckdb_tables()")
        if db.value(
            f"SELECT count(*) FROM {table} AS whole WHERE regexp_matches(whole::VARCHAR, ?)", [pattern]
        )
    }


def files_that_quote(db, home):
    db.close()
    files = [path for path in home.rglob("*") if path.is_file()]
    return [path.name for path in files if any(word.encode() in path.read_bytes().lower() for word in WORDS)]


def ids(db):
    return [summary.id for summary in trajectories.summaries(db)]


def test_a_phrase_is_gone_from_every_table_and_file(tracesift, db, home, tmp_path, claude):
    private = looping_chats(
        "private", LONG_AGO, error=f"Error: {PHRASE} refused", request=f"Where is {PHRASE}?"
    )
    chats = write_chats(tmp_path / "chats.jsonl", private + looping_chats("other", LONG_AGO, 30))
    spans = write_chats(tmp_path / "spans.jsonl", [trace_request(chat_span("private-span", PHRASE))])
    tracesift("import", chats, spans)
    tracesift("run")
    tracesift("clusters", "list")
    for issue in issues.list_issues(db):
        tracesift("datasets", "add", "regressions", "--issue", issue.id)
    triage.comment(db, 1, f"A customer wrote “{PHRASE.upper()}”, which looks odd.")
    tracesift("run", "--judge", "claude")
    tracesift("search", f"Did anyone mention {PHRASE}?", "--judge", "claude")
    assert {"turns", "actions", "model_calls", "issue_wordings", "cluster_names"} <= tables_that_quote(db)
    assert files_that_quote(db, home)

    assert tracesift("delete", "--text", PHRASE, "--yes")[0]["deleted"] == 13
    assert (tables_that_quote(db), files_that_quote(db, home)) == (set(), [])
    assert "A customer wrote “(deleted)”, which looks odd." in [action.value for action in actions.log(db)]

    tracesift("import", chats, spans)
    tracesift("run")
    assert (tables_that_quote(db), trajectories.count(db)) == (set(), 30)
    assert all(issue["traces"] and issue["description"] for issue in tracesift("issues", "list"))


def test_what_others_also_say_and_everyday_words_are_kept(db):
    gone = stored(db, *(conversation(f"gone-{n}", user("A voucher for Trondheim, closed")) for n in range(4)))
    (kept,) = stored(db, conversation("kept", user("Flights to trondheim")))
    triage.create_issue(db, "Voucher trouble in Trondheim", "task_evasion", "low", {kept.key: [0]})
    triage.close(db, [1], "done")
    before = issues.get(db, 1)
    delete_conversations(db, [trajectory.key for trajectory in gone], Progress())
    assert issues.get(db, 1) == before


def test_an_evaluator_that_quoted_it_is_switched_off(db):
    (private,) = stored(db, conversation("private", user(PHRASE)))
    for issue, question in ((1, f"Does it say {PHRASE}?"), (2, "Is it rude?")):
        evaluators.save(db, Evaluator(issue=issue, checks=[Check(question=question)], enabled=True))
    delete_conversations(db, [private.key], progress := Progress())
    assert [evaluator.enabled for evaluator in evaluators.by_issue(db).values()] == [False, True]
    assert tables_that_quote(db) == set() and "issue 1" in progress.notes[0]


def test_by_id_and_by_age_but_never_by_mistake(tracesift, db):
    stored(
        db,
        conversation("old", user("a"), started_at=datetime(2020, 1, 1)),
        conversation("new", user("b"), started_at=now()),
        conversation("undated", user("c")),
    )
    assert "Say which" in tracesift.error("delete", "--yes")
    assert "Say which" in tracesift.error("delete", "--text", "", "--yes")
    assert "'typo'" in tracesift.error("delete", "old", "typo")
    assert "--yes" in tracesift.error("delete", "--older-than", "30d")
    assert tracesift("delete", "--all", "--dry-run") == [{"matched": 3, "deleted": 0}]
    assert len(ids(db)) == 3
    tracesift("delete", "--older-than", "30d", "--yes")
    tracesift("delete", "new")
    assert ids(db) == ["undated"]


def test_an_interrupted_rewrite_is_finished_by_the_next_deletion(tracesift, db, home, monkeypatch):
    def full_disk(*_, **__):
        raise TracesiftError("No space left on device")

    private, _ = stored(db, conversation(WORDS[0], user(PHRASE)), conversation("kept", user("Hello")))
    db.close()
    monkeypatch.setattr(backup, "rewrite", full_disk)
    with pytest.raises(TracesiftError, match="still in the file"):
        delete_conversations(db, [private.key], Progress())
    assert files_that_quote(db, home)
    tracesift("delete", "--text", PHRASE, "--yes")
    assert (files_that_quote(db, home), erasure.is_unfinished(db), ids(db)) == ([], False, ["kept"])


def test_the_tables_that_deletion_names_exist(db):
    columns = db.rows("SELECT table_name, column_name FROM duckdb_columns()")
    names = {table for table, _ in columns} | {f"{table}.{column}" for table, column in columns}
    assert (
        names >= erasure.NOT_DERIVED | erasure.LONG_LOGS | erasure.PEOPLES_WORDS | erasure.USELESS_IF_EDITED
    )
