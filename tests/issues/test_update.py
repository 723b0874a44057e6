from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from engine.issues import triage
from engine.issues.update import BoardChanges, add_evidence, update_board
from engine.overview.document import read
from store import actions, evidence, findings, issues, trajectories
from store.clock import now
from store.records.finding import Proposal
from store.records.issue import Evidence
from store.references import remove_trajectories
from tests.support.board import chats, finding, held, raised, run_board, status, suspect
from tests.support.builders import agent, conversation, step, stored, user


def test_repeating_an_update_changes_nothing(db):
    raised(db)
    before = issues.board_rows(db), actions.log(db), read(db).number
    assert run_board(db) == BoardChanges()
    assert (issues.board_rows(db), actions.log(db), read(db).number) == before


def test_simultaneous_runs_make_one_issue(db):
    suspect(db, chats(db, 3))
    with ThreadPoolExecutor(4) as pool:
        changes = list(pool.map(lambda _: run_board(db), range(4)))
    assert [issue_id for change in changes for issue_id in change.created] == [1]


def test_a_one_off_raises_no_issue_but_joins_one(db):
    first = suspect(db, chats(db, 1))
    assert run_board(db, one_off=True) == BoardChanges()
    run_board(db)
    second = suspect(db, chats(db, 1))
    assert run_board(db, one_off=True).grew == [1]
    assert held(db, 1) == {*first, *second}


def test_runs_revise_their_own_words_and_never_a_persons(db):
    issue_id, _ = raised(db)
    triage.reword(db, issue_id, name="Mine")
    triage.set_severity(db, [issue_id], "medium")
    run_board(db, name="Theirs", description="Newer", severity="high")
    issue = issues.get(db, issue_id)
    assert (issue.name, issue.severity, issue.description) == ("Mine", "medium", "Newer")


def test_evidence_follows_a_chain_of_merges_and_goes_back_on_undo(db):
    (first, old), (second, _), (third, _) = raised(db, "a"), raised(db, "b"), raised(db, "c")
    merge = triage.merge(db, [first], second)
    triage.merge(db, [second], third)
    new = suspect(db, chats(db, 2), "a")
    assert run_board(db) == BoardChanges(grew=[third])
    assert held(db, third) >= {*old, *new}
    triage.undo(db, merge.actions)
    assert held(db, first) == {*old, *new}
    assert len(held(db, third)) == 6


@pytest.mark.parametrize(("days_ago", "expected"), [(-0.01, "open"), (1, "closed"), (None, "closed")])
def test_done_reopens_only_on_what_happened_after_the_closing(db, days_ago, expected):
    issue_id, _ = raised(db)
    triage.close(db, [issue_id], "done")
    (late,) = suspect(db, chats(db, 1, days_ago=days_ago))
    assert run_board(db).reopened == [issue_id] * (expected == "open")
    assert status(db, issue_id) == expected
    assert late in held(db, issue_id)


@pytest.mark.parametrize(("failing_turn", "expected"), [(2, "closed"), (3, "open")])
def test_the_failing_turns_time_counts_where_it_is_known(db, failing_turn, expected):
    issue_id, _ = raised(db)
    triage.close(db, [issue_id], "done")
    before, after = now() - timedelta(hours=1), now() + timedelta(minutes=1)
    turns = user("Hi"), step("get_status", started_at=before), agent("Done", started_at=after)
    (long_running,) = stored(db, conversation("long", *turns, started_at=before))
    suspect(db, [long_running.key], turns=[failing_turn])
    run_board(db)
    assert status(db, issue_id) == expected


def test_known_evidence_with_a_fast_clock_does_not_reopen(db):
    suspect(db, chats(db, 2, days_ago=-0.2))
    run_board(db)
    triage.close(db, [1], "done")
    assert run_board(db) == BoardChanges()


@pytest.mark.parametrize("reason", ["incorrect", "not-important"])
def test_a_dismissed_issue_is_not_raised_again(db, reason):
    issue_id, old = raised(db)
    triage.close(db, [issue_id], reason)
    suspect(db, chats(db, 5, days_ago=-0.01))
    run_board(db)
    assert issues.list_issues(db) == []
    assert held(db, issue_id) >= set(old)


@pytest.mark.parametrize(
    ("failing", "days_ago", "expected"), [(3, -0.01, "watching"), (15, -0.01, "open"), (15, None, "watching")]
)
def test_watching_reopens_when_the_rate_rises(db, failing, days_ago, expected):
    chats(db, 27)
    issue_id, _ = raised(db)
    triage.set_status(db, [issue_id], "watching")
    suspect(db, chats(db, 30, days_ago=days_ago)[:failing])
    run_board(db)
    assert status(db, issue_id) == expected
    assert len(held(db, issue_id)) == 3 + failing


def test_rescreening_moves_and_withdraws_evidence(db):
    issue_id, (moved, cleared, same) = raised(db)
    findings.replace(db, "loop", [moved, cleared], [])
    suspect(db, [moved], turns=[3, 1])
    run_board(db)
    assert {e.trajectory: e.turns for e in evidence.of_issue(db, issue_id)} == {moved: [3, 1], same: [2]}


def test_an_issue_lapses_without_evidence_and_returns_with_some(db):
    issue_id, keys = raised(db)
    findings.replace(db, "loop", keys, [])
    run_board(db)
    assert (status(db, issue_id), held(db, issue_id)) == ("closed", set())
    suspect(db, keys)
    assert run_board(db) == BoardChanges(reopened=[issue_id])


def test_a_group_that_was_not_investigated_keeps_its_evidence(db):
    issue_id, keys = raised(db)
    update_board(db, [])
    assert held(db, issue_id) == set(keys)


def test_another_judges_signature_joins_the_issue_but_another_cause_does_not(db):
    issue_id, keys = raised(db)
    suspect(db, keys, detector="claude")
    suspect(db, keys, signature="loop:another-cause")
    assert len(run_board(db).created) == 1
    assert [cause.detector for cause in issues.get(db, issue_id).causes] == ["loop", "claude"]


def test_a_group_split_in_two_gives_the_issue_its_larger_part(db):
    issue_id, keys = raised(db, count=5)
    parts = [("small", keys[:2]), ("large", keys[2:])]
    shape = {"description": "", "category": "agent_looping", "severity": "low", "tool": "get_status"}
    proposals = [
        Proposal(signature=n, name=n, findings=[finding(key, signature=n) for key in part], **shape)
        for n, part in parts
    ]
    (other,) = update_board(db, proposals).created
    assert (held(db, other), held(db, issue_id)) == (set(keys[:2]), set(keys[2:]))
    assert update_board(db, proposals) == BoardChanges()


def test_an_evaluators_hits_follow_merges_reopen_and_are_replaced(db):
    (first, _), (second, _) = raised(db, "a"), raised(db, "b")
    triage.merge(db, [first], second)
    triage.close(db, [second], "done")
    (key,) = chats(db, 1, days_ago=-0.01)
    hits = [Evidence(issue=first, trajectory=key, turns=[2], reason="Hit", source="evaluator")]
    assert add_evidence(db, first, hits) == BoardChanges(reopened=[second])
    assert add_evidence(db, first, hits) == BoardChanges()
    run_board(db)
    assert key in held(db, second)
    add_evidence(db, first, [], scored=[key])
    assert key not in held(db, second)


def test_figures_leave_conversations_without_a_time_out_of_the_trend(db):
    chats(db, 40, days_ago=9)
    suspect(db, chats(db, 1, days_ago=9) + chats(db, 6, days_ago=0) + chats(db, 3, days_ago=None))
    run_board(db)
    (row,) = issues.board_rows(db)
    assert (row.count, row.share, row.trend, row.rising) == (10, 0.2, [1, *[0] * 8, 6], True)
    assert round((row.last_seen - row.first_seen) / timedelta(days=1)) == 9


def test_a_conversation_that_gains_a_time_gains_it_on_the_board(db):
    (key,) = suspect(db, chats(db, 1, days_ago=None))
    run_board(db)
    trajectory = trajectories.get(db, key)
    trajectory.started_at = now()
    stored(db, trajectory)
    run_board(db)
    assert issues.board_rows(db)[0].last_seen == trajectory.started_at


def test_a_runs_wording_goes_with_the_conversations_that_it_quotes(db):
    keys = suspect(db, chats(db, 3), reason="Said Rumpelstiltskin", signature="loop:Rumpelstiltskin")
    run_board(db, name="Says Rumpelstiltskin", description="For example: Rumpelstiltskin")
    triage.close(db, [1], "incorrect")
    assert "Rumpelstiltskin" in read(db).markdown
    remove_trajectories(db, keys)
    assert issues.get(db, 1).name == "Agent looping in get_status"
    for table in db.column("SELECT table_name FROM duckdb_tables()"):
        assert "Rumpelstiltskin" not in str(db.rows(f"FROM {table}")), table
    suspect(db, chats(db, 3), signature="loop:Rumpelstiltskin")
    assert run_board(db) == BoardChanges()
