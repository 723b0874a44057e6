import pytest

from engine.judges.choice import make_judge
from engine.models.hosted.errors import SpendCapError
from engine.runtime.jobs import CancelledError, Progress
from engine.search.differences import differences
from engine.search.groups import group_matches
from engine.search.ranking import matches, ranked
from engine.search.search import new_search, preview, run_search
from store import model_calls, searches, settings, trajectories, verdicts
from store.errors import TracesiftError
from store.records.filters import Filters
from store.references import remove_trajectories
from tests.support.builders import agent, conversation, step, stored, user
from tests.support.claude_stand_in import cut_off, prompt_of, refusal
from tests.support.searching import QUESTION, SIGN, claude_finds_lost, claude_says, shop, systemone_finds_lost
from tests.support.stand_in import in_turn


@pytest.fixture(params=["claude", "systemone"])
def service(request, db):
    """Each hosted judge in turn, as the project's choice."""
    stand_in = request.getfixturevalue(request.param)
    stand_in.script = claude_finds_lost if request.param == "claude" else systemone_finds_lost
    settings.update(db, judge=request.param)
    return stand_in


def search(db, judge=None, progress=None, question=QUESTION, **options):
    return run_search(db, new_search(db, question, judge, **options), progress or Progress())


def found(db, results):
    hits = matches(ranked(db, results))
    ids = trajectories.ids(db, [hit.trajectory for hit in hits])
    return [ids[hit.trajectory] for hit in hits]


def test_matches_come_with_their_turns_after_an_estimate(db, service):
    stored(db, *shop(20))
    progress = Progress()
    results = search(db, progress=progress)
    assert sorted(found(db, results)) == ["lost-0", "lost-10", "lost-15", "lost-5"]
    assert {tuple(hit.turns) for hit in matches(ranked(db, results))} == {(2,)}
    assert progress.notes[0].startswith("Estimate: 20 requests") and progress.spent_usd > 0
    assert str(results.counts) == "20 of 20 read, 0 unsure, 0 not judged" and not service.rejections


def test_the_likeliest_are_read_first(db, service):
    stored(db, *shop(20))
    settings.update(db, concurrency=1)
    search(db)
    assert [SIGN in str(body) for body in service.requests] == [True] * 4 + [False] * 16


def test_asking_again_reads_only_what_is_new_or_changed(db, service):
    first = stored(db, *shop(10))
    search(db, filters=Filters(error=True))
    assert len(service.requests) == 2
    search(db)
    first[1].turns[2].text = f"Error: it {SIGN}"
    stored(db, first[1], *shop(3, first=10))
    results = search(db, question=f"  {QUESTION} ")
    assert len(service.requests) == 14 and results.counts.reused == 9
    assert sorted(found(db, results)) == ["fine-1", "lost-0", "lost-10", "lost-5"]
    search(db, question="another question")
    assert len(service.requests) == 27


def test_stop_keeps_what_was_found_and_nothing_is_paid_twice(db, service):
    stored(db, *shop(60))
    settings.update(db, concurrency=2)
    progress, script = Progress(), service.script

    def stop_at_the_tenth(body):
        if len(service.requests) == 10:
            progress.stop.set()
        return script(body)

    service.script = stop_at_the_tenth
    with pytest.raises(CancelledError):
        search(db, progress=progress)
    assert progress.partial.counts.read == len(service.requests) < 60 and found(db, progress.partial)
    assert len(found(db, search(db))) == 12 and len(service.requests) == 60


def test_a_cap_of_zero_and_a_preview_send_nothing(db, service):
    stored(db, *shop(5))
    settings.update(db, spend_cap_usd=0)
    assert "It will stop early" in preview(db, new_search(db, QUESTION))[1]
    with pytest.raises(SpendCapError):
        search(db)
    assert not service.requests


def test_reading_unstored_trajectories_keeps_their_order_and_none_of_their_text(db, service):
    stored(db, *shop(2, first=100))
    unstored = shop(6)
    unstored[1].key = 1
    read = make_judge(db, None, Progress()).read(QUESTION, unstored)
    assert [verdict.outcome for verdict in read] == ["match", "no", "no", "no", "no", "match"]
    assert {call.prompt for call in model_calls.latest(db, 10)} == {model_calls.WITHHELD}


def test_a_key_in_the_environment_chooses_no_judge(db, claude, systemone):
    assert new_search(db, QUESTION).judge == "local"


def test_a_refused_or_cut_off_reply_is_not_judged_and_is_retried(db, claude):
    stored(db, *shop(3, lost_every=1))
    settings.update(db, concurrency=1)
    claude.script = in_turn(refusal(), cut_off(), claude_says("match"))
    results = search(db, "claude")
    assert (results.counts.read, results.counts.not_judged) == (1, 2)
    assert {hit.reason for hit in ranked(db, results)} >= {"The model refused.", "The reply was cut off."}
    assert len(found(db, search(db, "claude"))) == 3 and len(claude.requests) == 5


def test_turns_that_do_not_exist_are_replaced_by_the_likeliest(db, claude):
    stored(db, *shop(1))
    claude.script = lambda body: claude_says("match", [99, -1], probability=7)
    [hit] = ranked(db, search(db, "claude"))
    assert hit.turns == [2] and hit.score == 1


def test_an_unsure_verdict_gets_one_second_pass_with_more_of_the_conversation(db, claude):
    long = [step("read", {"page": page}, f"Page {page}. " + "words " * 150) for page in range(40)]
    stored(db, conversation("long", user("Summarise."), *long), conversation("short", user("Hm.")))
    claude.script = lambda body: claude_says("match" if "Page 20." in prompt_of(body) else "unsure")
    results = search(db, "claude")
    assert found(db, results) == ["long"] and results.counts.unsure == 1 and len(claude.requests) == 3


def complaints(db, claude):
    late = [f"My order {number} is late again, this is slow" for number in range(4)]
    broken = [f"The glass arrived broken in box {number}" for number in range(4)]
    stored(db, *(conversation(f"c{n}", user(text), agent("Sorry.")) for n, text in enumerate(late + broken)))
    claude.script = lambda body: claude_says("match", [0], 0.9 if "late" in prompt_of(body) else 0.8)
    return search(db, "claude")


def test_a_mark_moves_its_like_at_once_and_is_remembered(db, claude):
    results = complaints(db, claude)
    assert set(found(db, results)[:4]) == {"c0", "c1", "c2", "c3"}
    wrong = trajectories.key_of(db, "c0")
    verdicts.set_marks(db, QUESTION, [wrong], False)
    for again in (results, search(db, "claude")):
        assert set(found(db, again)[4:]) == {"c1", "c2", "c3"}
    assert searches.list_searches(db)[0].matches == 7
    verdicts.set_marks(db, QUESTION, [wrong], None)
    assert len(found(db, results)) == 8


def test_matches_are_grouped_by_what_was_said(db, claude):
    groups = group_matches(db, QUESTION, matches(ranked(db, complaints(db, claude))))
    assert [len(group.trajectories) for group in groups] == [4, 4]
    assert all(group.name.startswith("User says") for group in groups)


def test_matches_are_grouped_by_error_and_set_against_the_rest(db, service):
    conversations = shop(40)
    for one in conversations:
        one.metadata = {"carrier": "swift" if one.id.startswith("lost") else "post", "shop": "north"}
    stored(db, *conversations)
    hits = ranked(db, search(db))
    [group] = group_matches(db, QUESTION, matches(hits))
    assert group.name.startswith("track: ") and len(group.trajectories) == 8
    told = [str(difference) for difference in differences(db, hits)]
    assert "Have carrier=swift: 100%, against 0% for the rest" in told and "north" not in str(told)


def test_deleting_a_conversation_removes_it_from_results_and_caches(db, service):
    [lost, _] = stored(db, *shop(2))
    results = search(db)
    verdicts.set_marks(db, QUESTION, [lost.key], True)
    remove_trajectories(db, [lost.key])
    assert not matches(ranked(db, results)) and not verdicts.marks(db, QUESTION)
    assert SIGN not in repr(model_calls.latest(db, 10))


@pytest.mark.parametrize("question", ["", " ?! ", "word " * 500])
def test_a_question_that_is_empty_or_too_long_is_refused(db, question):
    with pytest.raises(TracesiftError):
        new_search(db, question)
