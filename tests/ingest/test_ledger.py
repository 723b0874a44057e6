"""A project ends up the same however its spans arrive, and what points into it stays right."""

import io
import json
from itertools import permutations

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.ingest import chunks, importer, intake
from engine.ingest.forget import forget
from engine.ingest.undo import undo_import
from engine.runtime import workers
from engine.runtime.jobs import CancelledError, Progress
from engine.text.trajectory_json import trajectory_as_json
from store import imports, trajectories
from store.errors import TracesiftError
from tests.ingest.exports import (
    SDK,
    at,
    calls,
    chat,
    exported,
    lines,
    llm_run,
    load,
    messages,
    model_call,
    read,
    recording,
    records_in,
    result,
    run,
    stored,
    texts,
)

SESSION = "a1b2c3d4"


def sdk_records(*names):
    """One record for each span, run, log record or call."""
    records = []
    for name in names:
        data = (SDK / name).read_bytes()
        if ".otlp." not in name:
            records += records_in(data) if name.endswith("l") else json.loads(data)["data"]
            continue
        signal, items = ("Logs", "logRecords") if "logs.otlp" in name else ("Spans", "spans")
        for group in json.loads(data)[f"resource{signal}"]:
            for scope in group[f"scope{signal}"]:
                records += [
                    {f"resource{signal}": [{f"scope{signal}": [{items: [item]}]}]} for item in scope[items]
                ]
    return records


EXPORTS = {
    "langsmith": sdk_records("langsmith-traceable/runs.jsonl", "langsmith-traceable/feedback.jsonl"),
    "logs": sdk_records("otel-genai-openai-logs/traces.otlp.json", "otel-genai-openai-logs/logs.otlp.json"),
    "no ids": sdk_records("anthropic-messages/calls.jsonl"),
    "responses": sdk_records("openai-responses/calls.jsonl"),
    "agents": records_in(recording("openai_agents")),
    "trimmed": records_in(recording("openai_trimmed")),
    "sub-agent": records_in(recording("pydantic_ai")),
}


@st.composite
def rearranged(draw, records):
    """The records shuffled, some repeated, and split into files."""
    mixed = draw(st.permutations(records + draw(st.lists(st.sampled_from(records), max_size=5))))
    cuts = sorted(draw(st.lists(st.integers(0, len(mixed)), min_size=1, max_size=3)))
    return [mixed[start:end] for start, end in zip([0, *cuts], [*cuts, len(mixed)], strict=True)]


@pytest.mark.parametrize("name", EXPORTS)
@settings(max_examples=6)
@given(data=st.data())
def test_shuffling_splitting_and_repeating_change_nothing(db, name, data):
    expected = sorted(map(trajectory_as_json, read(EXPORTS[name])[0]), key=lambda row: row["id"])
    for table in ("trajectories", "turns", "feedback", "ledger"):
        db.execute(f"DELETE FROM {table}")
    for file in data.draw(rearranged(EXPORTS[name])):
        load(db, file)
    assert exported(db) == expected


@pytest.mark.parametrize("name", EXPORTS)
@settings(max_examples=6)
@given(data=st.data(), records=st.integers(1, 5), batch=st.sampled_from([1, 5_000, 10**9]))
def test_where_a_file_is_cut_into_sections_changes_nothing(db, monkeypatch, name, data, records, batch):
    monkeypatch.setattr(chunks, "CHUNK_RECORDS", records)
    monkeypatch.setattr(importer, "BATCH_CHARS", batch)
    monkeypatch.setattr(workers, "MOST_WORKERS", 0)
    for table in ("trajectories", "turns", "feedback", "ledger"):
        db.execute(f"DELETE FROM {table}")
    mixed = data.draw(st.permutations(EXPORTS[name]))
    report, (expected, files) = load(db, mixed), read(mixed)
    assert exported(db) == sorted(map(trajectory_as_json, expected), key=lambda row: row["id"])
    assert (report.added, report.updated, report.files) == (len(expected), 0, files)


def test_sections_read_by_workers_give_the_same_conversations_and_report(db, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_RECORDS", 3)
    monkeypatch.setattr(workers._Pool, "room", lambda pool: 100)
    monkeypatch.setattr(workers._Pending, "take_back", lambda pending, work: False)
    monkeypatch.setattr(workers, "spare_cores", lambda: 2)
    rows = [{"conversation_id": "rows", "role": "user", "content": f"Line {n}"} for n in range(8)]
    files = [lines(EXPORTS["langsmith"]) + b"{broken\n" + lines(rows), b"", lines(EXPORTS["no ids"])]
    report, (expected, reports) = load(db, *files), read(*files)
    assert exported(db) == sorted(map(trajectory_as_json, expected), key=lambda row: row["id"])
    assert report.files == reports
    assert report.files[0].rejections[0].line == len(EXPORTS["langsmith"]) + 1


def test_a_conversation_that_grows_is_updated_and_undo_puts_it_back(db):
    load(db, [chat("c", "u:hi", "a:hello")])
    before, [key] = exported(db), trajectories.keys(db)
    report = load(db, [chat("c", "u:hi", "a:hello", "u:more", "a:sure"), chat("d", "u:new")])
    assert (report.added, report.updated, report.unchanged) == (1, 1, 0)
    assert [turn.key for turn in trajectories.get(db, key).turns] == [0, 1, 2, 3]
    done = undo_import(db, report.id)
    assert (done.removed, done.reverted, exported(db)) == (1, 1, before)
    assert [entry.state for entry in imports.history(db)] == ["undone", "finished"]
    with pytest.raises(TracesiftError, match="already undone"):
        undo_import(db, report.id)


def test_undo_keeps_what_a_later_import_also_brought(db):
    first = load(db, [chat("c", "u:hi"), chat("d", "u:only here")])
    load(db, [chat("c", "u:hi", "a:hello")])
    undo_import(db, first.id)
    assert list(map(texts, stored(db))) == [["hi", "hello"]]


def test_a_different_conversation_under_a_known_id_gets_a_suffix(db):
    for _ in range(2):
        for text in ("u:cats", "u:dogs", "u:fish"):
            load(db, [chat(1, text)])
    assert {each.id: texts(each) for each in stored(db)} == {"1": ["cats"], "1~2": ["dogs"], "1~3": ["fish"]}


def test_turn_keys_stay_when_an_earlier_trace_arrives_late(db):
    load(db, [model_call(60, ["u:yes"], "a:ok", SESSION)])
    [before] = stored(db)
    load(db, [model_call(0, ["u:yes"], "a:ok", SESSION)])
    [after] = stored(db)
    assert (after.key, after.positions(turn.key for turn in before.turns)) == (before.key, [2, 3])


def test_a_result_keeps_its_key_when_the_history_rewords_it(db):
    asked = calls(("c1", "get", {}))
    load(db, [llm_run("m1", 0, ["u:go"], asked), run("get", "tool", 2, {}, error="boom")])
    key = stored(db)[0].turns[2].key
    load(db, [llm_run("m2", 4, ["u:go", asked, result("c1", "Error: boom")], "a:sorry")])
    turn = stored(db)[0].turns[2]
    assert (turn.key, turn.text, turn.error) == (key, "Error: boom", True)


def test_what_refers_to_two_that_turn_out_to_be_one_is_repointed(db):
    load(db, [llm_run("m1", 0, ["u:one"], "a:1", thread=SESSION)])
    load(db, [llm_run("m2", 9, ["u:two"], "a:2", trace="t2", parent="t2")])
    first, second = stored(db)
    db.execute("CREATE TABLE notes (trajectory BIGINT, turns INTEGER[], input_end INTEGER)")
    db.append("notes", [(second.key, [second.turns[1].key], second.turns[0].key)])
    db.append(
        "queue_items",
        [("q", first.key, 1, None, "", None), ("q", second.key, 2, "good", "", first.started_at)],
    )
    load(db, [run("t2", "chain", 8, trace="t2", thread=SESSION)])
    [merged] = stored(db)
    [(trajectory, turns, input_end)] = db.rows("FROM notes")
    assert (trajectory, merged.positions(turns), merged.positions([input_end])) == (first.key, [3], [2])
    assert db.rows("SELECT trajectory, verdict FROM queue_items") == [(first.key, "good")]


def test_the_ledger_does_not_hold_the_text_again(db):
    load(db, recording("pydantic_ai"), [chat("c", "u:a needle", calls(("1", "f", {"q": "an argument"})))])
    ledger = "".join(db.column("SELECT spans FROM ledger"))
    assert not any(text in ledger for text in ("1911 atlas", "front desk", "a needle", "an argument"))


@pytest.mark.parametrize("session", [SESSION, "7", None])
def test_a_forgotten_conversation_does_not_come_back(db, session):
    history = ["u:a secret", "a:kept", "u:sure?"]
    log = [model_call(0, history[:1], "a:kept", session), model_call(1, history, "a:yes", session)]
    load(db, log)
    forget(db, trajectories.keys(db))
    assert load(db, log).forgotten == 1
    assert load(db, [model_call(2, [*history, "a:yes", "u:more"], "a:no", session)]).forgotten == 1
    assert db.value("SELECT count(*) FROM ledger") == trajectories.count(db) == 0


def test_forgetting_spares_another_conversation_with_the_same_id(db):
    load(db, [chat(1, "u:cats", "a:meow"), chat(1, "u:dogs")])
    forget(db, [trajectories.key_of(db, "1")])
    load(db, [chat(1, "u:cats", "a:meow", "u:more"), chat(1, "u:dogs")], [chat(1, "u:fish")])
    load(db, [chat(1, "u:cats")])
    assert sorted(map(texts, stored(db))) == [["dogs"], ["fish"]]


def test_an_import_that_is_cut_short_and_repeated_is_one_import(db, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_RECORDS", 4)
    monkeypatch.setattr(importer, "BATCH_CHARS", 1)
    monkeypatch.setattr(workers, "MOST_WORKERS", 0)
    records = EXPORTS["langsmith"]

    class Stopping(Progress):
        def advance(self, count=1):
            self.done += count
            if self.done >= 16:
                raise CancelledError

    with pytest.raises(CancelledError):
        importer.load_streams(db, [("export.jsonl", io.BytesIO(lines(records)))], Stopping())
    assert [entry.state for entry in imports.history(db)] == ["unfinished"]
    load(db, records)
    assert [(entry.state, entry.added) for entry in imports.history(db)] == [("finished", 2)]
    assert exported(db) == list(map(trajectory_as_json, read(records)[0]))


def test_a_feed_is_one_import_a_day(db):
    for name in "ab":
        assert importer.load_records(db, "feed", [chat(name, "u:hi")], Progress()).added == 1
    assert [(entry.source, entry.added, entry.state) for entry in imports.history(db)] == [
        ("feed", 2, "finished")
    ]


HALVES = [
    llm_run("m1", 0, ["u:one"], "a:1", trace="m1") | {"outputs": None, "end_time": None},
    {"patch": [{"id": "m1", "end_time": at(1), "outputs": {"choices": [{"message": messages("a:1")[0]}]}}]},
    llm_run("m2", 5, ["u:one", "a:1", "u:two"], "a:2", trace="m2"),
]


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
def test_halves_that_are_joined_find_the_call_that_continues_them(db, order):
    for place in order:
        load(db, [HALVES[place]])
    assert list(map(texts, stored(db))) == [["one", "1", "two", "2"]]


def test_halves_are_continued_by_an_arrival_that_is_stored_after_them(db, monkeypatch):
    monkeypatch.setattr(intake, "STORED_CHARS_AT_ONCE", 1)
    load(db, [HALVES[0], run("m2", "chain", 4, trace="m2")])
    load(db, [HALVES[1], HALVES[2] | {"id": "m3", "parent_run_id": "m2"}])
    assert list(map(texts, stored(db))) == [["one", "1", "two", "2"]]


STORY = [f"{'ua'[n % 2]}:message {n}" for n in range(12)]
SNAPSHOTS = [
    chat(SESSION, "s:Main", *STORY[:4]),
    chat(SESSION, "s:Main", *STORY[:6]),
    chat(SESSION, "s:Main", *STORY[4:8]),
    chat(SESSION, "s:Main", "u:In short", *STORY[6:10]),
    chat(SESSION, "s:Main", "u:In short", *STORY[8:]),
]


@settings(max_examples=12)
@given(files=rearranged(SNAPSHOTS))
def test_trimmed_snapshots_join_in_any_order(db, files):
    for table in ("trajectories", "turns", "ledger"):
        db.execute(f"DELETE FROM {table}")
    for file in files:
        load(db, file)
    story = [text[2:] for text in STORY]
    assert {t.id: texts(t) for t in stored(db)} == {SESSION: ["Main", *story[:8], "In short", *story[8:]]}


def test_undoing_a_trimmed_snapshot_puts_the_conversation_back(db):
    load(db, SNAPSHOTS[:2])
    before = exported(db)
    undo_import(db, load(db, SNAPSHOTS[2:]).id)
    assert exported(db) == before


def test_trimmed_snapshots_of_a_forgotten_conversation_are_left_out(db):
    load(db, SNAPSHOTS[:4])
    forget(db, trajectories.keys(db))
    assert [load(db, [snapshot]).forgotten for snapshot in SNAPSHOTS] == [1] * 5


NO_HISTORY = [
    model_call(0, ["u:open?"], "a:till 5", SESSION),
    model_call(9, ["u:thanks"], "a:welcome", SESSION),
]


@pytest.mark.parametrize("name", ["langsmith", "agents", "trimmed", "sub-agent", "no history"])
def test_importing_a_projects_own_export_doubles_nothing(db, name):
    load(db, EXPORTS.get(name, NO_HISTORY))
    before = [(each.id, texts(each), each.feedback) for each in stored(db)]
    load(db, orjson.dumps(exported(db)))
    assert [(each.id, texts(each), each.feedback) for each in stored(db)] == before


def test_a_transcript_adds_only_what_the_traces_lack(db):
    load(db, NO_HISTORY, [chat(SESSION, "u:open?", "a:till 5", "u:thanks", "a:welcome", "u:open?")])
    assert list(map(texts, stored(db))) == [["open?", "till 5", "thanks", "welcome", "open?"]]


def test_a_transcript_of_other_calls_under_the_same_id_is_kept(db):
    load(db, NO_HISTORY, [chat(SESSION, "u:open?", "u:thanks", "u:hello?")])
    assert list(map(texts, stored(db))) == [["open?", "till 5", "thanks", "welcome", "hello?"]]
