import itertools
from contextlib import suppress

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from engine.issues import triage
from engine.issues.duplicates import likely_duplicates
from engine.issues.healthy_counterpart import healthy_counterpart
from engine.issues.report import issue_markdown
from engine.overview.document import read
from engine.overview.preferences import list_preferences
from engine.runtime.projects import open_project
from store import actions, evidence, issues
from store.errors import TracesiftError
from store.vocabulary import CLOSE_REASONS, SEVERITIES
from tests.support.board import chats, held, raised, run_board, status, suspect

_projects = itertools.count()

issue_ids = st.integers(1, 4)
some_issues = st.lists(issue_ids, min_size=1, max_size=2)
some_keys = st.lists(st.integers(1, 6), min_size=1, max_size=2)
selections = some_keys.map(lambda keys: {key: [1] for key in keys})
words = st.sampled_from(["one", "two *b*"])
moves = st.one_of(
    st.tuples(st.just(triage.close), some_issues, st.sampled_from(CLOSE_REASONS)),
    st.tuples(st.just(triage.set_status), some_issues, st.sampled_from(["open", "fixing", "watching"])),
    st.tuples(st.just(triage.set_severity), some_issues, st.sampled_from(SEVERITIES)),
    st.tuples(st.sampled_from([triage.tag, triage.untag]), some_issues, words),
    st.tuples(st.just(triage.merge), some_issues, issue_ids),
    st.tuples(st.just(triage.merge), issue_ids.map(lambda one: [one]), issue_ids),
    st.tuples(st.just(triage.flag), issue_ids, selections),
    st.tuples(st.just(triage.remove_evidence), issue_ids, some_keys),
    st.tuples(st.just(triage.split), issue_ids, some_keys, words),
    st.tuples(st.just(triage.create_issue), words, st.just("wrong_tool"), st.just("low"), selections),
)


def overlapping_issues():
    db = open_project(f"case-{next(_projects)}", create=True)
    keys = chats(db, 6)
    for tool, share in (("a", keys[:4]), ("b", keys[2:]), ("c", keys[::2])):
        suspect(db, share, tool)
    run_board(db)
    return db


def state(db):
    board = issues.by_id(db)
    shown = {i: (evidence.of_issue(db, i), evidence.of_issue(db, i, removed=True)) for i in board}
    return board, shown, [p.rule() for p in list_preferences(db)], read(db).markdown


def everything_held(db):
    return {
        key
        for i in issues.by_id(db)
        for gone in (True, False)
        for key in evidence.trajectories_of(db, i, removed=gone)
    }


@settings(max_examples=10, phases=[Phase.generate])  # shrinking would take minutes
@given(st.lists(moves, min_size=4, max_size=10))
def test_undo_restores_each_earlier_state_and_no_evidence_is_lost(sequence):
    db = overlapping_issues()
    earlier = []
    for act, *arguments in sequence:
        before, logged = state(db), len(actions.log(db))
        with suppress(TracesiftError):
            act(db, *arguments)
        if len(actions.log(db)) > logged:
            earlier.append(before)
        else:
            assert state(db) == before
        assert everything_held(db) == set(range(1, 7))
    for before in reversed(earlier):
        triage.undo(db)
        assert state(db) == before
    db.close()


@settings(max_examples=10, phases=[Phase.generate])  # shrinking would take minutes
@given(st.lists(moves, min_size=4, max_size=10), st.randoms(use_true_random=False))
def test_actions_can_be_undone_in_any_order_after_a_run(sequence, random):
    db = overlapping_issues()
    before = state(db)
    for act, *arguments in sequence:
        with suppress(TracesiftError):
            act(db, *arguments)
    assert run_board(db).created == []
    while standing := [action.id for action in actions.log(db) if action.by_person]:
        with suppress(TracesiftError):  # a creation waits for what was done to its issue
            triage.undo(db, [random.choice(standing)])
        assert everything_held(db) == set(range(1, 7))
    run_board(db)
    assert state(db) == before
    db.close()


def test_undoing_an_old_action_leaves_later_ones(db):
    issue_id, _ = raised(db)
    first = triage.tag(db, [issue_id], "billing")
    triage.close(db, [issue_id], "done")
    triage.undo(db, first.actions)
    assert (issues.get(db, issue_id).tags, status(db, issue_id)) == ([], "closed")


def test_a_merge_keeps_a_conversation_that_only_one_side_removed(db):
    first, keys = raised(db, "a")
    suspect(db, keys, "b")
    (second,) = run_board(db).created
    triage.remove_evidence(db, first, keys[:1])
    triage.merge(db, [first], second)
    assert held(db, second) == set(keys)


def test_removed_and_split_evidence_stays_put_through_runs(db):
    issue_id, (removed, moved, kept) = raised(db)
    triage.remove_evidence(db, issue_id, [removed])
    triage.split(db, issue_id, [moved], "Another cause")
    run_board(db)
    assert (held(db, issue_id), held(db, 2), status(db, 2)) == ({kept}, {moved}, "open")
    assert evidence.trajectories_of(db, issue_id, removed=True) == [removed]
    triage.restore_evidence(db, issue_id, [removed])
    run_board(db)
    assert held(db, issue_id) == {kept, removed}


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda db: triage.close(db, [2, 9], "done"), "no issue 9"),
        (lambda db: triage.merge(db, [2], 2), "into itself"),
        (lambda db: triage.merge(db, [2], 1), "already merged"),
        (lambda db: triage.reopen(db, [1]), "undo the merge"),
        (lambda db: triage.tag(db, [2], "  "), "cannot be empty"),
        (lambda db: triage.reword(db, 2, name="x" * 400), "too long"),
        (lambda db: triage.remove_evidence(db, 2, [99]), "not evidence"),
        (lambda db: triage.restore_evidence(db, 2, []), "at least one"),
        (lambda db: triage.create_issue(db, "New", "wrong_tool", "low", {99: []}), "no longer be found"),
        (lambda db: triage.create_issue(db, "New", "wrong_tool", "low", {}, " "), "question cannot be empty"),
        (lambda db: triage.undo(db, [1]), "a run's"),
    ],
)
def test_a_refused_action_says_why_and_changes_nothing(db, act, message):
    triage.merge(db, [raised(db, "a")[0]], raised(db, "b")[0])
    before = state(db)
    with pytest.raises(TracesiftError, match=message):
        act(db)
    assert state(db) == before


def test_issues_on_the_same_turns_are_likely_duplicates(db):
    first, keys = raised(db, "a", count=4)
    suspect(db, keys[:3], "a", "failed_error_recovery", "gave_up")
    suspect(db, keys, "b", "pii_leak", "leak", turns=[3])
    run_board(db)
    (pair,) = likely_duplicates(db, issues.board_rows(db))
    assert (pair.issue.category, pair.into.id) == ("failed_error_recovery", first)


def test_the_healthy_counterpart_has_the_same_tool_and_the_nearest_request(db):
    issue_id, _ = raised(db)
    (nearest,) = chats(db, 1, request="Where did my parcel go?")
    chats(db, 1, request="Cancel everything")
    chats(db, 1, tool="other")
    counterpart = healthy_counterpart(db, evidence.of_issue(db, issue_id)[0])
    assert (counterpart.trajectory, counterpart.turns) == (nearest, [2])


def test_markdown_keeps_trace_text_literal(db):
    from markdown_it import MarkdownIt

    hostile = "```\n![x](http://127.0.0.1:9/x.png) <img src=x> **bold**"
    suspect(db, chats(db, 1, request=hostile), reason=hostile, turns=[0])
    run_board(db, name=hostile, description=hostile)
    triage.tag(db, [1], "<b>[a](b)")
    for markdown in (issue_markdown(db, 1), read(db).markdown):
        html = MarkdownIt().render(markdown)
        assert "&lt;img src=x&gt; **bold**" in html
        assert not any(tag in html for tag in ("<img", "<strong", "<a ", "<b>"))
