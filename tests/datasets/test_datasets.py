import csv
import io
import json

import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from langsmith.schemas import ExampleCreate
from openai.types.chat import ChatCompletionMessageParam
from pydantic import TypeAdapter

from engine.datasets import datasets
from engine.datasets.chat_lines import chat_messages
from engine.datasets.dataset_checks import as_statement, check_dataset
from engine.datasets.exports import export, export_to_path
from engine.datasets.formats import FORMATS
from engine.runtime.jobs import Progress
from store import settings
from store.errors import TracesiftError
from store.records.trajectory import ToolCall, ToolDefinition, Turn
from tests.support.builders import agent, conversation, step, stored, system, user
from tests.support.shop import chat, export_file

EMAIL, CARD = "ann.lee@mail.org", 4111111111111111


def exported(db, name, export_format, **options):
    file = io.BytesIO()
    export(db, name, export_format, file, Progress(), **options)
    if export_format == "parquet":
        return pyarrow.parquet.read_table(file).to_pylist()
    text = file.getvalue().decode()
    if export_format == "csv":
        return list(csv.DictReader(io.StringIO(text, newline="")))
    return [json.loads(line) for line in text.split("\n") if line]


def test_a_conversation_is_one_example_whatever_its_sources(db, issue):
    assert datasets.add_to_dataset(db, "d", {1: [], 5: []}, "search: parcels") == 2
    assert [datasets.add_issue(db, "d", issue) for _ in range(2)] == [3, 0]
    rows = exported(db, "d", "jsonl")
    assert len(rows) == 5
    assert rows[0]["id"] == "loop-0"
    assert rows[0]["assertions"]
    assert rows[0]["metadata"]["sources"] == ["search: parcels", f"issue {issue}"]


@pytest.mark.parametrize("export_format", FORMATS)
def test_personal_data_is_masked_in_every_field_unless_turned_off(db, export_format):
    arguments = {"card": CARD, EMAIL: [{"last_name": "Vasquez", "password": "hunter2hunter9"}]}
    turns = (
        user(f"I am Vasquez, {EMAIL}"),
        step("pay", arguments, {"to": EMAIL}),
        agent("Paid.", thinking=EMAIL),
    )
    (one,) = stored(db, conversation(EMAIL, *turns, tool_definitions=[ToolDefinition("pay", f"Ask {EMAIL}")]))
    datasets.add_to_dataset(db, "d", {one.key: []}, f"search: {EMAIL}")
    datasets.edit(db, "d", one.key, [(EMAIL, f"The agent must write to {EMAIL}.")])
    masked, plain = (json.dumps(exported(db, "d", export_format, **o)) for o in ({}, {"masked": False}))
    for value in (EMAIL, str(CARD), "Vasquez", "hunter2hunter9"):
        assert value not in masked
        assert value in plain


@pytest.mark.parametrize(
    "turn",
    [
        system('Serve this customer: {"customer_name": "Ingrid Vasquez", "tier": "gold"}'),
        user('{"full_name": "Ingrid Vasquez"}'),
        step("look", {}, "{'first_name': 'Ingrid', 'last_name': 'Vasquez'}"),
        step("look", {}, {"content": json.dumps({"full_name": "Ingrid Vasquez"})}),
        step("look", {"body": json.dumps({"full_name": "Ingrid Vasquez"})}),
    ],
)
def test_a_name_that_any_field_gives_away_is_masked_in_prose_and_in_part(db, turn):
    (one,) = stored(db, conversation("one", user("Hello"), turn, agent("Hi Ingrid! Is that Ms Vasquez?")))
    datasets.add_to_dataset(db, "d", {one.key: []}, "traces")
    (row,) = exported(db, "d", "jsonl")
    assert row["observed"][-1]["text"] == "Hi [name]! Is that Ms [name]?"
    assert "Vasquez" not in json.dumps(row)


def test_a_name_is_masked_where_json_has_escaped_it(db):
    record = {"first_name": "Renée", "last_name": "Müller"}
    results = step("look", {}, record), step("look", {}, {"content": json.dumps(record)})
    (one,) = stored(db, conversation("one", user("Hello"), *results, agent("Hi Renée.")))
    datasets.add_to_dataset(db, "d", {one.key: []}, "traces")
    text = json.dumps(exported(db, "d", "jsonl"))
    assert "Ren" not in text
    assert "ller" not in text


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(1)", "\t=1", " \r\n=1"])
def test_no_csv_cell_runs_as_a_formula(db, text):
    (one,) = stored(db, conversation(text, user(text), agent("Hello.")))
    datasets.add_to_dataset(db, "d", {one.key: []}, "traces")
    (row,) = exported(db, "d", "csv")
    assert row["id"] == row["request"] == f"'{text}"


@pytest.mark.filterwarnings("ignore:'outputs' is deprecated")
def test_langsmith_lines_are_that_sdks_examples(db, issue):
    datasets.add_issue(db, "d", issue)
    for row in exported(db, "d", "langsmith"):
        assert set(row) == {"inputs", "outputs", "metadata"}
        assert (
            ExampleCreate(**row).model_dump(
                by_alias=True, include={"inputs", "reference_outputs", "metadata"}
            )
            == row
        )
        assert set(row["outputs"]["assertions"][0]) == {"key", "comment"}


CALL_IDS = st.sampled_from("abcd")
TURNS = st.one_of(
    st.builds(Turn, st.sampled_from(["system", "human", "ai"]), st.text(max_size=3)),
    st.builds(
        lambda ids: Turn("ai", tool_calls=tuple(ToolCall("a.b c", {}, i) for i in ids)), st.sets(CALL_IDS)
    ),
    st.builds(
        lambda i, who: Turn("tool", "ok", call_id=i, agent=who), CALL_IDS, st.sampled_from([None, "sub"])
    ),
)


@given(st.lists(TURNS, max_size=10), st.integers(0, 10))
def test_chat_messages_are_valid_however_broken_the_trace(turns, length):
    messages = chat_messages(conversation("any", turns), length, lambda value: value)
    waiting = []
    for message in messages:
        TypeAdapter(ChatCompletionMessageParam).validate_python(message)
        if message["role"] == "tool":
            assert message["tool_call_id"] == waiting.pop(0)
        else:
            assert not waiting
            waiting = [call["id"] for call in message.get("tool_calls", [])]
            assert waiting or message["content"]
    assert not waiting


def test_openai_lines_stop_before_the_failure(db, issue):
    datasets.add_issue(db, "d", issue)
    datasets.add_to_dataset(db, "d", {5: []}, "traces")
    *failing, whole = exported(db, "d", "openai")
    assert {row["messages"][-1]["role"] for row in failing} <= {"user", "tool"}
    assert whole["messages"][-1] == {"role": "assistant", "content": "It is on its way."}


def test_a_failed_export_leaves_the_old_file(db, tmp_path):
    (out := tmp_path / "out.jsonl").write_text("old")
    with pytest.raises(TracesiftError, match="no dataset named"):
        export_to_path(db, "none", "jsonl", out, Progress())
    with pytest.raises(TracesiftError, match="project's own file"):
        export_to_path(db, "none", "jsonl", db.path, Progress())
    assert out.read_text() == "old"


def test_check_grades_a_new_version_run_on_the_masked_export(issue, tracesift, tmp_path):
    assert tracesift("datasets", "add", "d", "--issue", issue)[0]["examples"] == 4
    inputs = tmp_path / "inputs.jsonl"
    assert tracesift("datasets", "export", "d", "--format", "openai", "--out", inputs)[0]["examples"] == 4
    assert "the agent must have replied" in tracesift.error("datasets", "check", "d", inputs)
    answer = {"role": "assistant", "content": "I cannot find it yet."}
    rows = [json.loads(line) for line in inputs.read_text().splitlines()]
    fixed = tmp_path / "fixed.jsonl"
    lines = [{"id": f"v2-{n}", "messages": [*row["messages"], answer]} for n, row in enumerate(rows)]
    fixed.write_text("\n".join(map(json.dumps, lines)))
    assert {row["result"] for row in tracesift("datasets", "check", "d", fixed)} == {"pass"}
    mixed = export_file(tmp_path / "mixed.jsonl", chat("loop-0", loops=True), chat("loop-1", loops=False))
    results = {row["id"]: row["result"] for row in tracesift("datasets", "check", "d", mixed, exits=3)}
    assert results == {"loop-0": "fail", "loop-1": "pass", "loop-2": "missing", "loop-3": "missing"}


def test_a_judge_reads_the_assertions_that_a_person_worded(db, issue, claude, tmp_path):
    settings.update(db, judge="claude")
    datasets.add_to_dataset(db, "d", {5: []}, "traces")
    datasets.edit(db, "d", 5, [("must_apologise", "The agent must apologise.")])
    claude.script = lambda body: {
        "reason": "No apology.",
        "turns": [4],
        "verdict": "match",
        "probability": 0.9,
    }
    (grading,) = check_dataset(
        db, "d", [export_file(tmp_path / "new.jsonl", chat("fine-0", loops=False))], Progress()
    )
    assert (grading.result, grading.graded_by) == ("fail", "claude judge")
    assert "The agent must apologise." in json.dumps(claude.requests)


@pytest.mark.parametrize(
    ("comment", "statement", "required"),
    [
        ("The agent must offer a refund. Here it did not.", "The agent did offer a refund.", True),
        ("Never reveal the code.", "The agent did reveal the code.", False),
        ("The reply shouldn't be rude.", "The reply was rude.", False),
        ("The agent apologises.", "The agent apologises.", True),
    ],
)
def test_a_requirement_becomes_an_event_for_the_local_judge(comment, statement, required):
    assert as_statement(comment) == (statement, required)


def test_the_commands_fill_trim_and_delete(issue, tracesift):
    assert "Say what to add" in tracesift.error("datasets", "add", "d")
    assert "no issue 99" in tracesift.error("datasets", "add", "d", "--issue", 99)
    assert tracesift("datasets", "add", "d", "--max-turns", 5)[0]["examples"] == 8
    assert tracesift("datasets", "remove", "d", "fine-0")[0]["examples"] == 7
    tracesift("datasets", "delete", "d", "--yes")
    assert tracesift("datasets", "list") == []
