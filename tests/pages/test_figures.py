from datetime import datetime

from store import facets, trends, turn_pages
from store.records.trajectory import Feedback
from tests.support.builders import agent, conversation, step, stored, user


def test_trends_have_no_gaps_and_leave_out_conversations_with_no_time(db, tracesift):
    failure = step("pay", {}, "no", failed=True)
    stored(
        db,
        conversation(
            "a", agent("", latency_ms=100), started_at=datetime(2026, 3, 1, 9), feedback=[Feedback("ok", 0)]
        ),
        conversation("b", failure, agent("", latency_ms=300), started_at=datetime(2026, 3, 1, 23, 59)),
        conversation("c", step("pay"), started_at=datetime(2026, 3, 5), feedback=[Feedback("ok", 1)]),
        conversation("undated", user("Hello")),
    )
    found = trends.trends(db)
    assert (found.overall[:4], found.undated) == ((4, 0.25, 2, 0.5), 1)
    assert found.periods[datetime(2026, 3, 1)][:5] == (2, 0.5, 1, 1.0, 200)
    assert [row["conversations"] for row in tracesift("trends")] == [2, 0, 0, 0, 1]
    assert trends.failing_tools(db, 5) == [("pay", 1, 2)]


def test_status_names_the_next_step(db, tracesift):
    assert tracesift("status")[0]["next_step"] == "import"
    stored(db, conversation("a", user("Hello")))
    [status] = tracesift("status")
    assert (status["next_step"], status["unread"]) == ("first run", 1)


def test_facets_offer_plain_values_commonest_first(db):
    stored(
        db,
        conversation("a", step("pay"), step("ship"), metadata={"tier": 2, "nested": {"a": 1}}),
        conversation("b", step("ship"), metadata={"tier": 2, "region": "east"}),
    )
    assert facets.values(db, "tools") == ["ship", "pay"]
    assert facets.metadata_pairs(db) == ["tier=2", "region=east"]


def test_turns_are_found_whatever_their_case_or_quoting(db):
    [one] = stored(
        db, conversation("a", user('Say "Été" 100%'), step("say", {"words": 'say "été"'}), agent("No"))
    )
    assert turn_pages.find(db, one.key, '"ÉTÉ"') == [0, 1]
    assert turn_pages.find(db, one.key, "%") == [0]
    assert turn_pages.find(db, one.key, "args") == []


def test_a_long_skeleton_is_summed_in_stretches(db):
    turns = [agent("x" * 10, latency_ms=5, failed=number == 7) for number in range(10)]
    [one] = stored(db, conversation("a", turns))
    assert turn_pages.skeleton(db, one.key, 5) == [
        (0, 4, "ai", None, 25, 50, False),
        (5, 9, "ai", None, 25, 50, True),
    ]
