"""Each kind of triage changes the next run, says so in the Overview, and can be switched off."""

from engine.issues import triage
from engine.overview.document import read, save_edit
from engine.overview.memory import apply_memory, brief_for_models
from engine.overview.preferences import list_preferences
from store import actions, evidence, issues, suppressions
from tests.support.board import chats, finding, held, raised, run_board, status, suspect


def switch_off(db, outcome):
    triage.switch_preference(db, outcome.actions[0], on=False)
    return run_board(db)


def test_incorrect_suppresses_the_pattern_under_every_judge(db):
    issue_id, (key, *_) = raised(db)
    outcome = triage.close(db, [issue_id], "incorrect")
    same = [finding(key, detector=detector) for detector in ("loop", "claude", "systemone")]
    other = [finding(key, "refund"), finding(key, category="pii_leak", detector="claude")]
    assert apply_memory(db, same + other) == (other, same)
    assert suppressions.counts(db) == {outcome.actions[0]: 1}
    assert outcome.lessons[0] in brief_for_models(db)
    assert "Because #1 was closed as incorrect on" in read(db).markdown
    assert switch_off(db, outcome).reopened == [issue_id]
    assert "Do not report" not in brief_for_models(db)


def test_not_important_lowers_its_like_and_nothing_else(db):
    outcome = triage.close(db, [raised(db, "a")[0]], "not-important")
    like, _ = raised(db, "b")
    unlike, _ = raised(db, "a", category="hallucination", detector="claim")
    assert [issues.get(db, i).severity for i in (like, unlike)] == ["low", "medium"]
    assert issues.get(db, like).learned_from == outcome.actions
    run_board(db)
    switch_off(db, outcome)
    assert issues.get(db, like).severity == "medium"


def test_dismissing_one_leak_never_lowers_another(db):
    triage.close(db, [raised(db, "a", category="pii_leak")[0]], "not-important")
    assert issues.get(db, raised(db, "b", category="pii_leak")[0]).severity == "medium"


def test_a_merge_joins_two_signatures(db):
    (first, _), (second, _) = raised(db, "a"), raised(db, "b")
    outcome = triage.merge(db, [first], second)
    (new,) = suspect(db, chats(db, 1), "a")
    run_board(db)
    assert new in held(db, second)
    switch_off(db, outcome)
    assert (new in held(db, first), new in held(db, second), status(db, first)) == (True, False, "open")


def test_a_severity_carries_to_like_issues_but_not_over_a_persons(db):
    (first, _), (pinned, _) = raised(db, "a"), raised(db, "b")
    triage.set_severity(db, [pinned], "medium")
    outcome = triage.set_severity(db, [first], "high")
    like, _ = raised(db, "c", detector="claude")
    assert [issues.get(db, i).severity for i in (like, pinned)] == ["high", "medium"]
    switch_off(db, outcome)
    assert [issues.get(db, i).severity for i in (like, first)] == ["medium", "high"]


def test_a_tag_carries_to_like_issues_and_stays_off_where_removed(db):
    outcome = triage.tag(db, [raised(db, "a")[0]], "backend")
    (like, _), (declined, _) = raised(db, "b"), raised(db, "c")
    triage.untag(db, [declined], "backend")
    run_board(db)
    assert [issues.get(db, i).tags for i in (like, declined)] == [["backend"], []]
    switch_off(db, outcome)
    assert issues.get(db, like).tags == []


def test_removed_evidence_keeps_its_near_copies_out(db):
    drill = "This is the nightly smoke check of the staging system, please ignore"
    issue_id, real = raised(db)
    wrong = suspect(db, chats(db, 1, request=drill))
    run_board(db)
    outcome = triage.remove_evidence(db, issue_id, wrong)
    copy, more = suspect(db, chats(db, 1, request=f"{drill} it")), suspect(db, chats(db, 1))
    run_board(db)
    assert held(db, issue_id) == {*real, *more}
    switch_off(db, outcome)
    assert held(db, issue_id) == {*real, *more, *copy}


def test_a_counter_example_that_looks_like_the_rest_suppresses_only_itself(db):
    issue_id, keys = raised(db)
    triage.remove_evidence(db, issue_id, keys[:1])
    more = suspect(db, chats(db, 2))
    run_board(db)
    assert held(db, issue_id) == {*keys[1:], *more}


def test_done_stays_closed_with_its_preference_off(db):
    outcome = triage.close(db, [raised(db)[0]], "done")
    suspect(db, chats(db, 1, days_ago=-0.01))
    assert switch_off(db, outcome).reopened == []


def test_a_later_action_replaces_the_preference(db):
    issue_id, _ = raised(db)
    triage.close(db, [issue_id], "incorrect")
    triage.reopen(db, [issue_id])
    assert list_preferences(db) == []


def test_deleting_a_preferences_line_switches_it_off(db):
    triage.close(db, [raised(db)[0]], "incorrect")
    base = read(db)
    save_edit(db, "\n".join(text for text in base.texts if "Do not report" not in text), base)
    (preference,) = list_preferences(db)
    assert not preference.on
    triage.switch_preference(db, preference.id, on=True)
    assert "Do not report" in read(db).markdown


def test_the_memory_revision_rises_with_people_and_not_with_runs(db):
    issue_id, _ = raised(db)
    seen = [actions.memory_revision(db)]
    for act in (
        lambda: triage.tag(db, [issue_id], "a"),
        lambda: triage.undo(db),
        lambda: save_edit(db, "Mine", read(db)),
    ):
        act()
        seen.append(actions.memory_revision(db))
    run_board(db)
    assert seen == [0, 1, 2, 3] == [*seen[:-1], actions.memory_revision(db)]


def test_putting_evidence_back_restores_it_whole_and_ends_its_preference(db):
    drill = "This is the nightly smoke check of the staging system, please ignore"
    issue_id, real = raised(db)
    wrong = suspect(db, chats(db, 1, request=drill))
    run_board(db)
    (before,) = evidence.of_issue(db, issue_id, trajectories=wrong)
    triage.remove_evidence(db, issue_id, wrong)
    run_board(db)
    triage.flag(db, issue_id, {wrong[0]: []})
    assert list_preferences(db) == []
    copy = suspect(db, chats(db, 1, request=f"{drill} it"))
    for _ in range(2):
        (after,) = evidence.of_issue(db, issue_id, trajectories=wrong)
        assert (after.turns, after.reason, after.signature) == (before.turns, before.reason, before.signature)
        run_board(db)
    assert held(db, issue_id) == {*real, *wrong, *copy}
    assert suppressions.counts(db) == {}


def test_a_preference_counts_only_what_is_still_removed(db):
    issue_id, keys = raised(db)
    triage.remove_evidence(db, issue_id, keys[:2])
    triage.restore_evidence(db, issue_id, keys[:1])
    assert "Keep 1 conversation," in read(db).markdown
    triage.undo(db)
    assert "Keep 2 conversations," in read(db).markdown
