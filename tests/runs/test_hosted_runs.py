import subprocess

import pytest

from engine.fixes import repository
from engine.issues import triage
from engine.runs.run import run
from engine.runtime.jobs import CancelledError, Progress
from store import evidence, issues, model_calls, runs, settings
from store.errors import TracesiftError
from tests.support.claude_stand_in import (
    cut_off,
    refusal,
    system_of,
    tool_results_of,
    use_tool,
)
from tests.support.paths import SHARED, needs_shared
from tests.support.run_scripts import RUDE, cause, confirm, listed, screen, script, shown


def calls(db, purpose):
    return [call for call in model_calls.latest(db, 10_000) if call.purpose == purpose]


def board(db):
    return {issue.name: set(evidence.trajectories_of(db, issue.id)) for issue in issues.list_issues(db)}


def keys(trajectories):
    return {trajectory.key for trajectory in trajectories}


def test_a_whole_run_finds_what_only_the_screener_sees(db, helpdesk, claude):
    helpdesk.add(40)
    rude = helpdesk.add(5, RUDE)
    claude.script = script()
    progress = Progress()
    record = run(db, progress, "claude")
    assert board(db) == {"Confirmed": keys(rude)}
    assert (record.judged, record.not_judged, record.investigated) == (45, 0, 1)
    assert "The cap is $5.00" in progress.notes[0]
    assert record.spent_usd == pytest.approx(sum(call.cost_usd for call in model_calls.of_run(db, record.id)))
    assert len(calls(db, "screen")) == 3

    asked = len(claude.requests)
    assert run(db, Progress(), "claude").id is None
    assert len(claude.requests) == asked


def test_investigator_calls_grow_with_groups_not_conversations(db, helpdesk, claude):
    helpdesk.add(200)
    helpdesk.add_loops(90)
    claude.script = script()
    run(db, Progress(), "claude")
    helpdesk.add_loops(20)
    run(db, Progress(), "claude")
    assert len(calls(db, "investigate")) == 1
    assert len(board(db)["Confirmed"]) == 110


@pytest.mark.parametrize(
    "useless",
    [
        cut_off(),
        refusal(),
        {"suspects": [{"id": 9999, "category": "hallucination", "reason": "Invented."}], "clean": 4},
    ],
)
def test_a_useless_screening_reply_is_not_a_clean_bill_and_is_asked_again(db, helpdesk, claude, useless):
    rude = helpdesk.add(5, RUDE)
    claude.script = script(screener=lambda body: useless)
    record = run(db, Progress(), "claude")
    assert (record.status, record.judged, record.not_judged, board(db)) == ("done", 0, 5, {})
    claude.script = script()
    assert run(db, Progress(), "claude").judged == 5
    assert board(db) == {"Confirmed": keys(rude)}


@pytest.mark.parametrize(
    "useless", [cut_off(), refusal(), {"causes": [cause("Invented", [9999])], "dismissed": []}]
)
def test_a_useless_investigation_keeps_the_detectors_issue_and_is_asked_again(db, helpdesk, claude, useless):
    helpdesk.add(30)
    loops = helpdesk.add_loops(4)
    claude.script = script(investigator=lambda body: useless)
    assert run(db, Progress(), "claude").not_investigated == 1
    ((name, found),) = board(db).items()
    assert ("ping_device" in name, found) == (True, keys(loops))
    claude.script = script()
    run(db, Progress(), "claude")
    assert board(db) == {"Confirmed": keys(loops)}


def test_a_rejected_group_raises_no_issue_under_any_judge(db, helpdesk, claude):
    helpdesk.add(30)
    helpdesk.add_loops(4)
    claude.script = script(investigator=lambda body: {"causes": [], "dismissed": listed(body)})
    run(db, Progress(), "claude")
    helpdesk.add_loops(1)
    run(db, Progress(), "local")
    assert board(db) == {}


def test_a_split_makes_two_issues_and_later_evidence_joins_the_right_one(db, helpdesk, claude):
    helpdesk.add(40)
    printers = helpdesk.add_loops(5)
    badges = helpdesk.add_loops(4, request="My door badge reader blinks red")
    (innocent,) = helpdesk.add_loops(1)
    split = [cause("Printers", [*keys(printers)]), cause("Badges", [*keys(badges), 9999])]
    claude.script = script(investigator=lambda body: {"causes": split, "dismissed": [innocent.key]})
    run(db, Progress(), "claude")
    badges += helpdesk.add_loops(1, request="The badge reader blinks again")
    run(db, Progress(), "local")
    assert board(db) == {"Printers": keys(printers), "Badges": keys(badges)}


def test_models_read_their_own_conversations_and_the_repository(db, helpdesk, claude, tmp_path):
    (outsider, *_), loops = helpdesk.add(30), helpdesk.add_loops(4)
    (tmp_path / "agent").mkdir()
    (tmp_path / "agent/prompt.txt").write_text("Ping until it works.\n")
    for command in ("init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm first"):
        subprocess.run(["git", *command.split()], cwd=tmp_path / "agent", check=True)
    repository.connect(db, str(tmp_path / "agent"))
    uses = [
        use_tool("search_conversation", id=loops[0].key, text="IDLE AND"),
        use_tool("read_conversation", id=outsider.key, first_turn=0, last_turn=1),
        use_tool("read_file", path="prompt.txt"),
    ]
    seen = []

    def investigate(body):
        seen[:] = tool_results_of(body)
        assert not any("edit" in tool["name"] or "write" in tool["name"] for tool in body["tools"])
        return uses[len(seen)] if len(seen) < len(uses) else confirm(body)

    claude.script = script(investigator=investigate)
    run(db, Progress(), "claude")
    assert "[13] Agent: It is idle and ready." in seen[0]
    assert "not one of the conversations" in seen[1]
    assert "Ping until it works." in seen[2]


def test_a_stopped_run_resumes_without_paying_twice(db, helpdesk, claude):
    helpdesk.add(100)
    settings.update(db, concurrency=1)
    progress, screened = Progress(), []

    def stop_after_two_groups(body):
        screened.extend(shown(body))
        if len(screened) == 40:
            progress.stop.set()
        return screen(body)

    claude.script = script(screener=stop_after_two_groups)
    with pytest.raises(CancelledError):
        run(db, progress, "claude")
    assert (runs.latest(db).status, runs.latest(db).judged) == ("stopped", 40)
    run(db, Progress(), "claude")
    assert sorted(screened) == list(range(1, 101))


def test_at_the_cap_the_detectors_issues_still_reach_the_board(db, helpdesk, claude):
    helpdesk.add(30)
    helpdesk.add_loops(4)
    settings.update(db, spend_cap_usd=0)
    record = run(db, Progress(), "claude")
    assert (len(record.created), record.not_judged, record.spent_usd, len(claude.requests)) == (1, 34, 0, 0)


def test_triage_reaches_the_screener_and_holds_against_it(db, helpdesk, claude):
    helpdesk.add(5, RUDE)
    claude.script = script()
    triage.close(db, run(db, Progress(), "claude").created, "incorrect")
    helpdesk.add(5, RUDE)
    systems = []
    claude.script = script(screener=lambda body: systems.append(system_of(body)) or screen(body))
    run(db, Progress(), "claude")
    assert "incorrect" in systems[0].partition("User Preferences")[2]
    assert board(db) == {}


def test_a_missing_key_stops_the_run_at_once(db, helpdesk):
    helpdesk.add(3)
    with pytest.raises(TracesiftError, match="ANTHROPIC_API_KEY"):
        run(db, Progress(), "claude")


def test_screening_through_message_batches(db, helpdesk, claude):
    rude = helpdesk.add(25, RUDE)
    claude.script = script()
    run(db, Progress(), "claude", batch=True)
    assert [len(batch) for batch in claude.batches.values()] == [2]
    assert board(db) == {"Confirmed": keys(rude)}


def test_system_one_is_asked_one_question_per_category(db, helpdesk, systemone):
    helpdesk.add(10)
    rude = helpdesk.add(4, RUDE)
    systemone.script = lambda body: {
        name: 0.9 if name == "system_prompt_drift" and RUDE in body["state"] else 0.1
        for name in body["questions"]
    }
    record = run(db, Progress(), "systemone")
    (issue,) = issues.list_issues(db)
    assert (record.judged, issue.category, board(db)[issue.name]) == (14, "system_prompt_drift", keys(rude))
    assert len(calls(db, "screen")[0].instructions.splitlines()) == 18


@needs_shared
def test_screening_a_real_conversation_takes_under_600_tokens(db, tracesift, claude):
    tracesift("import", SHARED / "bench/corpora/tau-airline.jsonl.gz")
    claude.script = script()
    tracesift("run", "--judge", "claude")
    assert sum(call.input_tokens - call.cached_tokens for call in calls(db, "screen")) / 200 < 600
