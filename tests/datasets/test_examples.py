import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.datasets import datasets, examples
from engine.datasets.assertions import propose_assertions
from engine.datasets.cuts import input_length
from engine.issues import triage
from store import issues
from store.errors import TracesiftError
from store.records.finding import Rule
from store.records.issue import Cause, Evidence, Issue
from store.vocabulary import CATEGORIES
from tests.support.builders import agent, conversation, step, system, user
from tests.support.shop import START

PAYMENT = conversation(
    "pay",
    system("Help."),
    user("Pay my bill."),
    agent("Which card?"),
    user("The usual."),
    step("pay", {"amount": 5}, "Error: gateway down", failed=True),
    agent("It is paid."),
)


@pytest.mark.parametrize(
    ("turns", "category", "length"),
    [
        ([6, 5], "silent_tool_error", 6),
        ([5, 6], "silent_tool_error", 6),
        ([5], "incorrect_tool_args", 4),
        ([4], "agent_looping", 4),
        ([6, 1], "missing_tool", 2),
        ([3], "feature_gap", 4),
        ([0], "pii_leak", 2),
        ([], None, 6),
    ],
)
def test_the_input_ends_where_the_agent_was_about_to_go_wrong(turns, category, length):
    assert input_length(PAYMENT, turns, category) == length


@given(st.sampled_from(CATEGORIES), st.lists(st.integers(0, 8), max_size=3))
def test_every_category_words_whole_assertions_from_whatever_is_marked(category, turns):
    cause = Cause(signature="s", rule=Rule(detector="any"))
    issue = Issue(
        id=1,
        name="n",
        category=category,
        severity="low",
        causes=[cause],
        created_at=START,
        status_changed_at=START,
    )
    assertions = propose_assertions(
        issue, category, Evidence(issue=1, trajectory=0, turns=turns, reason=""), PAYMENT
    )
    assert assertions
    for assertion in assertions:
        assert not set("[]|") & set(assertion.comment)
        assert assertion.comment.endswith(".")


def test_assertions_name_the_examples_own_call(db, issue):
    (example,) = examples.of_issue(db, issue, [1])
    assert 'find_parcel({"parcel":"loop-0"})' in example.assertions[0].comment
    assert example.as_json()["inputs"]["messages"][-1]["role"] in ("human", "tool")


def test_edits_and_rejections_reach_the_datasets(db, issue):
    examples.decide(db, issue, [1], "rejected")
    assert datasets.add_issue(db, "loops", issue) == 3
    examples.decide(db, issue, [2], "rejected")
    examples.edit(db, issue, 3, [("", "The agent must apologise.")], last_turn=1)
    held = {example.trajectory.key: example for example in datasets.read(db, "loops")}
    assert set(held) == {3, 4}
    assert (held[3].length, held[3].assertions[0].key) == (2, "the_agent_must_apologise")


def test_decisions_follow_evidence_through_a_split_and_a_merge(db, issue):
    examples.decide(db, issue, [1, 3], "rejected")
    triage.split(db, issue, [1, 2], "A part")
    part = max(issues.by_id(db))
    assert examples.statuses(db, part) == {1: "rejected", 2: "proposed"}
    triage.merge(db, [issue], part)
    assert examples.statuses(db, part)[3] == "rejected"


def test_edits_and_rejections_reach_the_datasets_after_a_split(db, issue):
    datasets.add_issue(db, "loops", issue)
    triage.split(db, issue, [1, 2], "A part")
    part = max(issues.by_id(db))
    examples.decide(db, part, [1], "rejected")
    examples.edit(db, part, 2, [("must_ask", "The agent must ask.")])
    held = {example.trajectory.key: example for example in datasets.read(db, "loops")}
    assert set(held) == {2, 3, 4}
    assert [assertion.key for assertion in held[2].assertions] == ["must_ask"]


def test_bad_edits_are_refused(db, issue):
    for assertions, last_turn, message in (
        ([], None, "at least one assertion"),
        ([("a", "x"), ("a", "y")], None, "Two assertions"),
        (None, 2, "cannot end at turn 2"),
    ):
        with pytest.raises(TracesiftError, match=message):
            examples.edit(db, issue, 1, assertions, last_turn)
    with pytest.raises(TracesiftError, match="fine-0 is not an example"):
        examples.decide(db, issue, [5], "accepted")


def test_the_commands_edit_accept_and_reject(issue, tracesift):
    tracesift(
        "examples", "edit", "--issue", issue, "loop-0", "--assertion", "must_ask", "The agent must ask."
    )
    tracesift("examples", "accept", "--issue", issue, "loop-0")
    tracesift("examples", "reject", "--issue", issue, "loop-1")
    shown = {example["id"]: example for example in tracesift("issues", "show", issue)[0]["examples"]}
    assert set(shown) == {"loop-0", "loop-2", "loop-3"}
    assert shown["loop-0"]["assertions"] == [{"key": "must_ask", "comment": "The agent must ask."}]
    assert tracesift("datasets", "add", "d", "--issue", issue, "--accepted")[0]["examples"] == 1
    assert "Add --issue" in tracesift.error("datasets", "add", "d", "--all", "--accepted")
