from store import turn_pages
from tests.support.builders import conversation, step, stored, user


def test_only_the_calls_that_ran_a_sub_agent_are_read_for_nesting(db):
    outer, middle, inner, plain = (step(name) for name in ("delegate", "hand_on", "stock", "price"))
    for turns, parent in ((middle, outer), (plain, outer), (inner, middle)):
        for turn in turns:
            turn.agent, turn.parent_call_id = "clerk", parent[1].call_id
    (one,) = stored(
        db, conversation("one", user("Go"), outer[0], middle[0], inner, middle[1], plain, outer[1])
    )
    assert turn_pages.enclosing_calls(db, one.key) == {middle[1].call_id: outer[1].call_id}
