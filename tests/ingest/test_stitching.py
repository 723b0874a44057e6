"""Which spans are one conversation, and what its turns are."""

import pytest

from tests.ingest.exports import at, calls, chat, llm_run, messages, model_call, read, result, run, said

SESSION = "a1b2c3d4"


def test_results_pair_with_calls_whose_ids_are_reused_or_missing():
    record = chat(
        "c",
        "u:go",
        calls(("x", "open", {}), ("x", "close", {})),
        result("x", "closed", name="close"),
        result("x", "opened"),
        calls((None, "open", {"n": 1}), (None, "open", {"n": 2})),
        result(None, "first"),
        result(None, "Error: no such door"),
    )
    [trajectory], _ = read([record])
    pairs = [(step.call.name, step.result.tool_name, step.result.text) for step in trajectory.steps()]
    assert pairs == [
        ("open", "open", "opened"),
        ("close", "close", "closed"),
        ("open", "open", "first"),
        ("open", "open", "Error: no such door"),
    ]
    assert [(turn.error, turn.failed) for turn in trajectory.turns[-2:]] == [(False, False), (False, True)]


def test_a_chat_line_keeps_what_it_says_about_itself():
    usage = {"prompt_tokens": 9, "completion_tokens": 2}
    reply = {"role": "assistant", "content": "hi", "timestamp": at(5), "latency_ms": 80, "usage": usage}
    record = chat(
        7,
        "u:hello",
        reply | {"model": "m", "finish_reason": "length"},
        timestamp="2026-03-01T10:00:00+01:00",
        tags=["eu"],
        metadata={"plan": "pro"},
        feedback=[{"key": "stars", "score": 2, "comment": "meh"}],
        tools=[
            {
                "type": "function",
                "function": {"name": "f", "description": "d", "parameters": {"type": "object"}},
            }
        ],
    )
    [t], _ = read([record])
    assert (t.id, t.tags, t.metadata, t.started_at.isoformat()) == ("7", ["eu"], {"plan": "pro"}, at(0))
    assert (t.feedback[0].score, t.feedback[0].comment, t.tool_definitions[0].description) == (2, "meh", "d")
    turn = t.turns[1]
    assert (turn.latency_ms, turn.input_tokens, turn.model, turn.finish_reason) == (80, 9, "m", "length")


def test_two_users_who_begin_alike_are_not_fused():
    opening = ["s:Be kind.", "u:hi"]
    log = [model_call(second, opening, "a:Hello!") for second in (0, 1, 2)]
    log += [
        model_call(3, [*opening, "a:Hello!", "u:one"], "a:1"),
        model_call(4, [*opening, "a:Hello!", "u:two"], "a:2"),
    ]
    assert sorted(texts[3:] for texts in said(log)) == [[], ["one", "1"], ["two", "2"]]


def test_files_that_both_count_from_one_are_not_fused():
    assert len(said([chat(1, "u:hi", "a:Hello", "u:cats")], [chat(1, "u:hi", "a:Hello", "u:dogs")])) == 2
    one = [
        model_call(0, ["u:cats"], "a:meow", 1),
        model_call(20, ["u:cats", "a:meow", "u:more"], "a:purr", 1),
    ]
    other = [
        model_call(0, ["u:dogs"], "a:woof", 1),
        model_call(9, ["u:dogs", "a:woof", "u:more"], "a:grr", 1),
    ]
    assert sorted(said(one, other)) == [["cats", "meow", "more", "purr"], ["dogs", "woof", "more", "grr"]]


def test_a_session_that_sends_no_history_keeps_its_repeats():
    log = [model_call(second, ["s:Be kind.", "u:yes"], "a:ok", SESSION) for second in (0, 10)]
    assert said(log) == [["Be kind.", "yes", "ok", "yes", "ok"]]


def test_a_window_over_identical_messages_loses_none():
    history, log = ["u:start"], []
    for second in range(5):
        log.append(model_call(second, history[-3:], "a:again?", SESSION))
        history += ["a:again?", "u:yes"]
    assert said(log) == [["start", "again?", *["yes", "again?"] * 4]]


def test_trimmed_history_is_followed_without_any_id():
    history, log = ["u:question 0"], []
    for step in range(6):
        log.append(model_call(step, history[-5:], f"a:answer {step}"))
        history += [f"a:answer {step}", f"u:question {step + 1}"]
    assert said(log) == [[text[2:] for text in history[:-1]]]


def test_a_summary_appears_once_and_cleared_results_keep_their_text():
    start = ["u:find it", calls(("c1", "look", {}))]
    log = [
        model_call(0, start[:1], start[1], SESSION),
        model_call(1, [*start, result("c1", "a long result")], "a:found", SESSION),
        model_call(2, [*start, result("c1", "[cleared]"), "a:found", "u:thanks"], "a:welcome", SESSION),
        model_call(3, ["u:Summary: it was found.", "a:welcome", "u:bye"], "a:ciao", SESSION),
        model_call(4, ["u:Summary: it was found.", "a:ciao", "u:really"], "a:yes", SESSION),
    ]
    before = ["find it", "", "a long result", "found", "thanks", "welcome"]
    assert said(log) == [[*before, "Summary: it was found.", "bye", "ciao", "really", "yes"]]


def test_a_failed_model_call_is_a_turn_unless_it_was_tried_again():
    failed = run("m1", "llm", 0, {"messages": messages("u:hi")}, error="RateLimitError('slow down')")
    [trajectory], _ = read([failed])
    assert [(turn.text, turn.error) for turn in trajectory.turns] == [("hi", False), ("slow down", True)]
    assert said([failed, llm_run("m2", 2, ["u:hi"], "a:hello")]) == [["hi", "hello"]]


def test_tool_spans_without_ids_find_their_own_calls():
    asked = calls(("c1", "get", {"n": 1}), ("c2", "get", {"n": 2}))
    runs = [
        llm_run("m", 0, ["u:go"], asked),
        run("x", "tool", 2, {"n": 2}, error="boom") | {"name": "get"},
        run("y", "tool", 3, {"n": 1}, {"output": "one"}) | {"name": "get"},
    ]
    [trajectory], _ = read(runs)
    assert [(t.text, t.error, t.latency_ms) for t in trajectory.turns[2:]] == [
        ("one", False, 1000),
        ("boom", True, 1000),
    ]


def test_one_trace_of_a_batch_job_can_hold_several_conversations():
    runs = [run("t1", "chain", 0)]
    runs += [llm_run(name, 1, [f"u:{name}"], "a:ok", thread=f"user-{name}") for name in ("ann", "bob")]
    assert sorted(said(runs)) == [["ann", "ok"], ["bob", "ok"]]


@pytest.mark.parametrize("session", [SESSION, "thread-7"])
def test_a_guardrail_between_turns_is_set_apart(session):
    log = [
        model_call(0, ["s:Main", "u:hi"], "a:hello", session),
        model_call(1, ["s:Is it safe?", "u:more"], "a:safe", session),
        model_call(2, ["s:Main", "u:hi", "a:hello", "u:more"], "a:sure", session),
    ]
    [trajectory], _ = read(log)
    assert [turn.text for turn in trajectory.turns if not turn.agent] == [
        "Main",
        "hi",
        "hello",
        "more",
        "sure",
    ]
    assert [turn.text for turn in trajectory.turns if turn.agent] == ["Is it safe?", "more", "safe"]


def test_a_snapshot_with_its_request_pinned_or_its_results_cleared_joins():
    start = ["u:find it", calls(("c1", "look", {}))]
    log = [
        chat(SESSION, *start, result("c1", "a long result"), "a:found"),
        chat(SESSION, *start, result("c1", "[cleared]"), "a:found", "u:thanks", "a:welcome"),
        chat(SESSION, "s:So far: found.", start[0], "u:thanks", "a:welcome", "u:bye"),
    ]
    expected = ["find it", "", "a long result", "found", "thanks", "welcome", "So far: found.", "bye"]
    assert said(log) == said(log[::-1]) == [expected]


def test_windows_add_nothing_to_the_whole_conversation():
    story = [f"{'ua'[n % 2]}:message {n}" for n in range(10)]
    windows = [chat(SESSION, *story[start : start + 4]) for start in (6, 2, 4, 0)]
    assert said(windows) == said([*windows, chat(SESSION, *story)]) == [[text[2:] for text in story]]


@pytest.mark.parametrize(
    ("name", "other"),
    [
        (SESSION, ["a:bye", "u:dogs"]),  # one short message in common
        (SESSION, ["u:dogs", "a:meow", "u:thanks", "a:bye"]),  # another request, with the same ending
        (SESSION, ["u:cats", "a:meow", "u:thanks", "a:welcome", "u:more"]),  # a regenerated reply
        (7, ["u:thanks", "a:bye", "u:more"]),
    ],
)
def test_snapshots_whose_overlap_tells_nothing_stay_apart(name, other):
    assert len(said([chat(name, "u:cats", "a:meow", "u:thanks", "a:bye"), chat(name, *other)])) == 2
