"""Logs and tables that people write themselves, or that gateways and data frames write for them."""

import json

import pandas as pd
import pytest

from tests.ingest.exports import at, calls, chat, messages, read, result, said, texts

SESSION = "a1b2c3d4"
STORY = messages("u:it's late", calls(("c1", "get", {"n": 1})), result("c1", "{'eta': 3}"), "a:soon")
STEPS = [("get", {"n": 1}, "{'eta': 3}")]
ANSWER = {"choices": [{"message": messages("a:yo")[0]}]}


def steps(trajectory):
    return [(step.call.name, step.call.args, step.result.text) for step in trajectory.steps()]


@pytest.mark.parametrize(
    "rows",
    [
        [{"id": "c", "messages": STORY, "tags": ["eu"]}],
        [{"conversation_id": "c", "tags": ["eu"], **message} for message in STORY],
        [{"session_id": "c", "tags": ["eu"], "request": {"messages": STORY[:3]}, "response": STORY[3]}],
    ],
    ids=["conversations", "messages", "calls"],
)
def test_lists_in_a_csv_from_pandas_are_read(rows):
    [trajectory], _ = read(pd.DataFrame(rows).to_csv().encode())
    assert texts(trajectory) == ["it's late", "", "{'eta': 3}", "soon"]
    assert (trajectory.id, trajectory.tags, steps(trajectory)) == ("c", ["eu"], STEPS)


@pytest.mark.parametrize("cell", ["[{'id': 'c1'", '[{""id"": ""c1""', "[ToolCall(id='c1')]"])
def test_calls_that_cannot_be_read_are_not_dropped_silently(cell):
    _, [report] = read(f'conversation_id,role,content,tool_calls\nc,assistant,,"{cell}"\n'.encode())
    assert "tool_calls cannot be read" in report.rejections[0].reason


@pytest.mark.parametrize(
    "rows",
    [
        ["c,assistant,,get,{'n': 1}", "c,tool,{'eta': 3},get,"],
        ["c,assistant,,get,{'n': 1}", "c,tool,{'eta': 3},get,{'n': 1}"],
        ["c,tool,{'eta': 3},get,{'n': 1}"],
    ],
)
def test_a_call_may_have_a_column_for_its_name_and_one_for_its_arguments(rows):
    [trajectory], _ = read("\n".join(["conversation_id,role,content,tool_name,tool_args", *rows]).encode())
    assert (steps(trajectory), len(trajectory.turns)) == (STEPS, 2)


def test_points_in_a_count_of_tokens_group_its_digits():
    sheet = b"conversation_id;role;content;output_tokens\na;bot;hi;1.200\nb;bot;hi;14.000\n"
    [trajectory], [report] = read(sheet)
    assert (trajectory.turns[0].output_tokens, report.rejections[0].line) == (1200, 3)


def test_rows_without_a_conversation_keep_users_apart_or_say_that_they_cannot():
    assert said(b"user_id,role,content\na,user,cats\nb,user,dogs\na,bot,meow\n") == [
        ["cats", "meow"],
        ["dogs"],
    ]
    _, [report] = read(b"case,role,content\na,user,cats\nb,user,dogs\n", name="chats.csv")
    assert "conversation_id" in report.note
    assert not read(json.dumps(STORY).encode(), name="chat.json")[1][0].note


def test_each_rows_feedback_is_kept_and_the_conversations_counts_once():
    sheet = b"conversation_id,role,content,feedback\na,bot,x,down\na,bot,y,up\nb,user,x,up\nb,bot,y,up\n"
    assert [[entry.score for entry in each.feedback] for each in read(sheet)[0]] == [[0, 1], [1]]


def test_numbered_runs_keep_their_order_and_their_repeats():
    sheet = f"session_id,turn,input,output\n{SESSION},3,yes,ok\n{SESSION},2,yes,ok\n{SESSION},1,hi,yo\n"
    assert said(sheet.encode()) == [["hi", "yo", "yes", "ok", "yes", "ok"]]


def test_a_response_that_has_a_line_for_each_block_is_one_turn():
    blocks = [
        {"type": "text", "text": "Looking"},
        {"type": "tool_use", "id": "t", "name": "get", "input": {}},
    ]
    reply = {"id": "msg_1", "role": "assistant", "usage": {"input_tokens": 9}}
    [trajectory], _ = read([{"sessionId": SESSION, "message": reply | {"content": [b]}} for b in blocks])
    assert [(t.text, len(t.tool_calls), t.input_tokens) for t in trajectory.turns] == [("Looking", 1, 9)]


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"messages": messages("u:hi"), "response": "yo"}, ["hi", "yo"]),
        ({"messages": messages("u:hi", "a:yo"), "output": "yo"}, ["hi", "yo"]),
        ({"messages": None, "input": "hi", "output": "yo"}, ["hi", "yo"]),
        ({"system_prompt": "Main", "messages": messages("u:hi")}, ["Main", "hi"]),
        ({"system": "Main", "prompt": "hi", "response": "yo"}, ["Main", "hi", "yo"]),
        ({"question": "b", "chat_history": messages("u:a", "a:1"), "answer": "2"}, ["a", "1", "b", "2"]),
        ({"question": "a", "answer": "2", "turns": messages("u:a", "a:1", "u:b")}, ["a", "1", "b"]),
        ({"inputs": {"question": "hi"}, "outputs": {"answer": "yo"}}, ["hi", "yo"]),
        ({"input": {"city": "Oslo"}, "output": "cold"}, ['{"city": "Oslo"}', "cold"]),
        ({"input": messages("u:hi"), "output": ANSWER["choices"]}, ["hi", "yo"]),
        ({"request": {"contents": [{"parts": [{"text": "hi"}]}]}, "response": "yo"}, ["hi", "yo"]),
    ],
)
def test_neither_side_of_an_exchange_is_lost(record, expected):
    assert said([record]) == [expected]


def test_a_conversation_with_its_reply_apart_keeps_its_id():
    assert read([chat("job-a1", "u:hi", output="yo")])[0][0].id == "job-a1"


def test_litellm_logs_have_their_times_and_failures():
    call = {"startTime": 1770000000.0, "endTime": 1770000001.5, "messages": messages("u:hi")}
    failure = {"messages": messages("u:hey"), "response": {}, "error_str": "Too fast"}
    found, _ = read([call | {"id": "a", "response": ANSWER}, call | failure])
    assert {(t.turns[1].text, t.turns[1].error, t.turns[1].latency_ms) for t in found} == {
        ("yo", False, 1500),
        ("Too fast", True, 1500),
    }


def test_bedrock_invocation_logs_give_their_chats_and_no_embeddings():
    def logged(request, response):
        bodies = {"input": {"inputBodyJson": request}, "output": {"outputBodyJson": response}}
        return {"timestamp": at(0), "modelId": "m", "requestMetadata": {"session_id": SESSION}, **bodies}

    request = {"system": [{"text": "Main"}], "messages": [{"role": "user", "content": [{"text": "hi"}]}]}
    response = {"output": {"message": {"role": "assistant", "content": [{"text": "yo"}]}}}
    [t], [report] = read([logged(request, response), logged({"inputText": "hi"}, {"embedding": [0.1]})])
    assert (t.id, texts(t), t.turns[2].model) == (SESSION, ["Main", "hi", "yo"], "m")
    assert "embeddings" in report.rejections[0].reason


def test_sharegpt_calls_are_calls():
    spoken = {"function_call": '{"name": "get", "arguments": {"n": 1}}', "observation": "{'eta': 3}"}
    [trajectory], _ = read([{"conversations": [{"from": k, "value": v} for k, v in spoken.items()]}])
    assert steps(trajectory) == STEPS


@pytest.mark.parametrize(
    "time",
    ["2026-03-01 09:00:00 UTC", "Sun, 01 Mar 2026 09:00:00 GMT", {"$date": at(0)}, {"_seconds": 1772355600}],
)
def test_a_databases_times_and_ids_are_read(time):
    [trajectory], _ = read([{"_id": {"$oid": "65f0"}, "createdAt": time, "messages": STORY}])
    assert (trajectory.id, trajectory.started_at.isoformat()) == ("65f0", at(0))


def test_a_time_that_was_never_set_is_no_time():
    assert read([chat("c", "u:hi", timestamp="0001-01-01T00:00:00Z")])[0][0].started_at is None
