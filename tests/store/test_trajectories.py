from datetime import datetime

import pytest

from store import feedback, references, trajectories
from store.records.filters import Filters
from store.records.trajectory import Feedback, ToolDefinition
from tests.support.builders import agent, conversation, step, stored, user


@pytest.fixture
def saved(db):
    return stored(
        db,
        conversation(
            "korean",
            user("환불해 주세요 (50%)", media=("image/png",)),
            step("refund", {"note": 'say "hi"'}, "Error: no", failed=True),
            agent("Désolé", model="small", latency_ms=900.0),
            started_at=datetime(2027, 1, 1),
            tags=["web"],
            metadata={"a/b": 7},
            tool_definitions=[ToolDefinition("refund")],
            feedback=[Feedback("stars", 1)],
        ),
        conversation(
            "arabic", user("أين طلبي؟"), started_at=datetime(2026, 1, 1), feedback=[Feedback("stars", 5)]
        ),
    )


def test_a_trajectory_comes_back_whole(db, saved):
    assert trajectories.load(db, [t.key for t in saved]) == saved


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ({}, ["arabic", "korean"]),
        ({"since": datetime(2026, 6, 1)}, ["korean"]),
        ({"until": datetime(2026, 6, 1)}, ["arabic"]),
        ({"error": False}, ["arabic"]),
        ({"tags": ["web", "phone"]}, ["korean"]),
        ({"metadata": {"a/b": "7"}}, ["korean"]),
        ({"tools": ["refund"], "models": ["small"]}, ["korean"]),
        ({"feedback": "negative"}, ["korean"]),
        ({"feedback": "positive"}, ["arabic"]),
        ({"min_latency_ms": 500}, ["korean"]),
        ({"max_turns": 1}, ["arabic"]),
        ({"text": "طلبي"}, ["arabic"]),
        ({"text": "주세요 (50%)"}, ["korean"]),
        ({"text": "DÉSOLÉ"}, ["korean"]),
        ({"text": 'say "hi"'}, ["korean"]),
        ({"text": ".*"}, []),
        ({"ids": ["arabic"]}, ["arabic"]),
        ({"keys": []}, []),
    ],
)
def test_filters(db, saved, conditions, expected):
    assert [row.id for row in trajectories.summaries(db, Filters(**conditions))] == expected


def test_a_review_marks_the_trajectory_as_changed_and_survives_an_update(db, saved):
    before = trajectories.latest_revision(db)
    feedback.set_review(db, saved[1].key, "verdict", Feedback("verdict", 0))
    assert trajectories.keys(db, Filters(feedback="negative"))[0] == saved[1].key
    assert trajectories.get(db, saved[1].key).revision > before
    stored(db, trajectories.get(db, saved[1].key))
    assert [entry.key for entry in trajectories.get(db, saved[1].key).feedback] == ["stars", "verdict"]


def test_removing_a_trajectory_takes_every_row_that_points_at_it(db, saved):
    db.execute("CREATE TABLE quotes AS SELECT unnest([[1, 2], [2]]) AS trajectories")
    references.remove_trajectories(db, [saved[0].key])
    assert db.column("SELECT trajectories FROM quotes") == [[2]]
    assert db.column("SELECT trajectory FROM turns UNION SELECT trajectory FROM feedback") == [saved[1].key]
