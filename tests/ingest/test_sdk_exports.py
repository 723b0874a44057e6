"""Exports recorded from real SDKs give exactly the conversations that were played through them."""

import json

import pytest

from engine.ingest.undo import undo_import
from tests.ingest.exports import SDK, exported, load, read, recording
from tests.ingest.recordings import stand_in

COMPANIONS = ("logs.", "feedback.", "scores.")


def export_sets():
    for folder in sorted((path for path in SDK.iterdir() if path.is_dir()), key=lambda path: path.name):
        names = sorted(path.name for path in folder.iterdir() if path.name != "expected.json")
        if names[0].startswith("chat-"):
            yield folder.name, names
            continue
        for name in (name for name in names if not name.startswith(COMPANIONS)):
            beside = [
                name.replace("traces.", "logs."),
                "scores.jsonl",
                "feedback.jsonl" * (name == "ingest.jsonl"),
            ]
            yield folder.name, [each for each in dict.fromkeys([name, *beside]) if each in names]


def comparable(role, text, calls, tool_name):
    if role == "tool" and text.startswith("{"):
        text = json.loads(text)
    return role, text, calls, tool_name


@pytest.mark.parametrize(("folder", "names"), list(export_sets()), ids=str)
def test_export_gives_the_expected_conversations(folder, names):
    expected = json.loads((SDK / folder / "expected.json").read_bytes())["sessions"]
    found, reports = read(*[(SDK / folder / name).read_bytes() for name in names])
    assert [report.rejections for report in reports] == [[]] * len(names)
    for want, got in zip(expected, found, strict=True):
        assert want["session"] in (None, got.id)
        assert [(f["key"], f["score"]) for f in want.get("feedback", [])] == [
            (f.key, f.score) for f in got.feedback
        ]
        for wanted, turn in zip(want["turns"], got.turns, strict=True):
            calls = [{"name": call.name, "args": call.args} for call in turn.tool_calls]
            assert comparable(turn.role, turn.text, calls, turn.tool_name) == comparable(
                wanted["role"], wanted["text"], wanted.get("tool_calls", []), wanted.get("tool_name")
            )
            assert turn.error == wanted.get("error", turn.error)
            assert turn.thinking == wanted.get("thinking", "")
            assert len(turn.media) == wanted.get("images", 0)
        assert all(step.result for step in got.steps())
        if not folder.endswith("-messages") or folder.startswith("anthropic"):
            replies = [turn for turn in got.turns if turn.role == "ai"]
            assert all(turn.started_at and turn.input_tokens and turn.output_tokens == 24 for turn in replies)
            if folder != "openai-agents-responses":
                assert all(turn.model for turn in replies)
                assert len(got.tool_definitions) == 5 or folder.startswith("otel-genai-openai")


def test_every_export_survives_the_ledger_and_a_repeat(db):
    for folder, names in list(export_sets())[::3]:
        files = [(SDK / folder / name).read_bytes() for name in names]
        first = load(db, *files)
        before, size = exported(db), db.value("SELECT sum(length(spans)) FROM ledger")
        again = load(db, *files)
        assert (first.added, again.added, again.updated, again.unchanged) == (2, 0, 0, 2), folder
        undo_import(db, first.id)
        assert exported(db) == before, folder
        assert db.value("SELECT sum(length(spans)) FROM ledger") < size * 1.01
        undo_import(db, again.id)


def outline(turns):
    return [(turn.role, turn.text, [(call.name, call.args) for call in turn.tool_calls]) for turn in turns]


def scripted(prompt, questions, replies):
    results = {"roll": "4", "find_shelf": "shelf 12", "ask_archivist": "It is on shelf 12."}
    turns, questions = [("system", prompt, [])], iter(questions)
    for text, calls in replies:
        if turns[-1][0] != "tool":
            turns.append(("human", next(questions), []))
        turns += [("ai", text, calls), *[("tool", results[name], []) for name, _ in calls]]
    return turns


RECORDINGS = ["anthropic_streamed", "openai_agents", "openai_trimmed", "pydantic_ai"]
SUMMARISED = ["langgraph_langsmith", "langgraph_openinference"]


@pytest.mark.parametrize("name", RECORDINGS + SUMMARISED)
def test_streamed_trimmed_and_delegating_agents_lose_and_double_nothing(name):
    [trajectory], _ = read(recording(name))
    own = [turn for turn in trajectory.turns if not turn.agent]
    summaries = [turn for turn in own if stand_in.SUMMARY in turn.text]
    assert len(summaries) == (name in SUMMARISED)
    assert outline(turn for turn in own if turn not in summaries) == scripted(
        stand_in.MAIN_PROMPT, stand_in.QUESTIONS, stand_in.MAIN_REPLIES
    )
    [step] = [step for step in trajectory.steps() if step.call.name == "ask_archivist"]
    inner = trajectory.turns[step.at + 1 : step.result_at]
    assert outline(inner) == scripted(stand_in.SUB_PROMPT, ["Where is the 1911 atlas?"], stand_in.SUB_REPLIES)
    assert all(turn.agent and turn.parent_call_id == step.call.id for turn in inner)
    assert len({step.call.id for step in trajectory.steps() if step.result}) == 5
    replies = [turn for turn in trajectory.turns if turn.role == "ai"]
    assert {(turn.input_tokens, turn.output_tokens, turn.model) for turn in replies} == {
        (50, 7, "stand-in-1")
    }
    assert [turn.started_at for turn in replies] == sorted(turn.started_at for turn in replies)


def test_thinking_images_and_finish_reasons_are_kept():
    [claude], _ = read(recording("anthropic_streamed"))
    [gpt], _ = read(recording("openai_trimmed"))
    assert claude.turns[1].media == gpt.turns[1].media == ("image/png",)
    assert claude.turns[2].thinking == stand_in.THINKING
    assert (claude.turns[2].finish_reason, gpt.turns[-1].finish_reason) == ("tool_use", "stop")
    assert gpt.turns[2].latency_ms > 0
