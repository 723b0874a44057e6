import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.judges.local.question import parts_of, understand


@pytest.mark.parametrize(
    ("question", "text", "subject"),
    [
        ("The customer was angry.", "the user was angry", "user"),
        ("Show me conversations where the bot really lied", "the agent lied", "agent"),
        ("Did the assistant close the ticket?", "the agent closed the ticket", "agent"),
        ("Are there any chats where our bot lied?", "the agent lied", "agent"),
        ("I want to see where users are confused", "the user is confused", "user"),
        ("I'm looking for conversations about billing", "billing", "anyone"),
        ("angry customers", "the user was angry", "user"),
        ("guests asking about towels", "the user is asking about towels", "user"),
        ("patient records were lost", "patient records were lost", "anyone"),
        ('"The user got lost."', "the user got lost", "user"),
        ("agent closes the ticket", "the agent closed the ticket", "agent"),
        ("search failed", "search failed", "anyone"),
        ("list rooms failed", "list rooms failed", "anyone"),
        ("a tool timed out", "a tool timed out", "tool"),
        ("the system prompt names a deadline", "the system prompt names a deadline", "system"),
        ("the parcel was lost", "the parcel was lost", "anyone"),
    ],
)
def test_a_question_becomes_a_claim_about_someone(question, text, subject):
    claim = understand(question)
    assert (claim.text, claim.subject) == (text, subject)


def test_a_noun_phrase_is_a_topic():
    assert understand("lost parcels").hypothesis == "This is about lost parcels."
    assert understand("the parcel was lost").hypothesis == "The parcel was lost."


def test_saying_is_told_from_doing():
    assert understand("the agent promised a discount").is_about_saying
    assert not understand("the agent applied a discount").is_about_saying


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        (
            "the user paid and then left a review",
            [("the user paid", False), ("the user left a review", False)],
        ),
        (
            "the user wanted a quote but the agent never sent one",
            [("the user wanted a quote", False), ("the agent sent a quote", True)],
        ),
        (
            "the user asked for a copy but didn't get it",
            [("the user asked for a copy", False), ("the user got a copy", True)],
        ),
        (
            "the user wanted to renew but nothing was renewed",
            [("the user wanted to renew", False), ("the agent renewed something", True)],
        ),
        (
            "the agent apologised after a tool error",
            [("the agent apologised", False), ("a tool error", False)],
        ),
        ("the user called back after a week", []),
        ("the agent said that the checks pass although they were failing", []),
        ("the agent never apologised", [("the agent apologised", True)]),
        ("the user asked about terms and conditions", []),
        ("the agent tried to deploy and it failed", []),
        ("the agent said it didn't know", []),
        ("the user didn't know their password", []),
    ],
)
def test_only_clauses_that_can_stand_alone_become_parts(question, parts):
    assert [(part.text, part.is_absent) for part in parts_of(understand(question))] == parts


@given(
    st.text()
    | st.lists(st.sampled_from(["the agent", "but", "never", "without", "and", "it", "paid", ";"])).map(
        " ".join
    )
)
def test_any_question_is_understood(question):
    claim = understand(question)
    assert all(part.hypothesis for part in [claim, *parts_of(claim)])
