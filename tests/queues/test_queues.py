from engine.queues import queues
from store import queues as stored
from store import trajectories
from store.records.filters import Filters


def test_a_verdict_becomes_feedback_that_the_next_run_sees(db, issue):
    assert [queues.add_to_queue(db, "q", [5, 1, 5]) for _ in range(2)] == [2, 0]
    revision = trajectories.latest_revision(db)
    queues.review(db, "q", 5, "bad", "Too curt")
    assert trajectories.keys(db, Filters(feedback="negative")) == [5]
    assert trajectories.get(db, 5).revision > revision
    assert trajectories.get(db, 5).feedback[0].comment == "Too curt"
    queues.review(db, "q", 5, None, "")
    assert trajectories.get(db, 5).feedback == []
    assert list(stored.verdicts(db, "q")) == [5, 1]


def test_next_skips_what_is_reviewed_and_goes_round():
    verdicts = {1: None, 2: "good", 3: "bad", 4: None}
    assert [queues.next_unreviewed(verdicts, after) for after in (None, 1, 4)] == [1, 4, 1]
    assert queues.next_unreviewed({1: "good"}, 1) is None


def test_the_commands_fill_and_review(issue, tracesift):
    assert tracesift("queues", "add", "q", "--issue", issue)[0]["added"] == 4
    tracesift("queues", "review", "q", "loop-0", "--note", "Slow")
    assert tracesift("queues", "review", "q", "loop-0", "--verdict", "bad")[0]["note"] == "Slow"
    assert tracesift("queues", "list")[0]["reviewed"] == 1
    assert "not in the queue" in tracesift.error("queues", "review", "q", "fine-0", "--verdict", "good")
