"""Screening a project, grouping its findings into proposals, and running their rules."""

import random
from datetime import datetime, timedelta

import pytest

from engine.investigation.grouping import investigate
from engine.runtime.jobs import Progress
from engine.screening import learning
from engine.screening.profile import load_profile
from engine.screening.rules import apply_rule, describe_rule
from engine.screening.screen import screen
from store import findings
from store.errors import TracesiftError
from store.records.finding import Finding, Rule
from store.records.trajectory import Feedback
from store.references import remove_trajectories
from tests.support.agents import attempt, healthy, praxis, shop
from tests.support.builders import agent, conversation, step, stored, user
from tests.support.models import without_models

MONDAY = datetime(2025, 3, 3)
WRAPPING = [
    "Can you gift wrap it?",
    "Do you offer gift wrapping?",
    "Please gift wrap this.",
    "Is gift wrap possible?",
]
POINTS = [
    "Can I spend loyalty points?",
    "Show my loyalty points.",
    "Add loyalty points?",
    "Do loyalty points expire?",
]


@pytest.fixture
def no_model():
    with without_models():
        yield


def run(db, *trajectories, progress=None):
    screen(db, [trajectory.key for trajectory in stored(db, *trajectories)], progress or Progress())
    return [p for p in investigate(db, findings.load(db), Progress()) if not p.one_off]


def misleading(n, error="Error: ledger timed out", **fields):
    order = f"A-{9000 + n}"
    steps = step("get_order", {"order_id": order}) + attempt("refund_order", {"order_id": order}, error)
    return conversation(
        f"m{n}", user(f"Yes, refund {order}."), steps, agent("It has been refunded."), **fields
    )


def looping(n, tool):
    return conversation(f"{tool}{n}", user("Hm."), *(step(tool) for _ in range(4)), agent("No news."))


def refused(requests, week=0):
    return [conversation(f"{week}{text}", user(text), agent("Sorry, I can't do that.")) for text in requests]


def test_a_proposal_says_what_happens_and_what_sets_it_apart(db):
    later = [
        misleading(n, started_at=MONDAY + timedelta(days=9), metadata={"release": "2.1"}) for n in range(5)
    ]
    (proposal,) = run(db, *healthy(shop, started_at=MONDAY, metadata={"release": "2.0"}), *later)
    assert proposal.name == "Agent reports success after refund_order times out or is unavailable"
    assert (proposal.category, proposal.severity, proposal.tool) == (
        "silent_tool_error",
        "high",
        "refund_order",
    )
    for fact in ("ledger timed out", "release = 2.1"):
        assert fact in proposal.description
    assert "refund_order" in proposal.proposed_actions[0]


def test_two_causes_are_two_proposals_and_a_one_off_is_none(db):
    loops = [looping(n, tool) for n in range(3) for tool in ("get_stock", "get_rates")]
    proposals = run(db, *healthy(shop), *loops, misleading(1))
    assert {proposal.name for proposal in proposals} == {
        "Agent loops on get_stock",
        "Agent loops on get_rates",
    }
    assert len(findings.load(db)) == 7


def test_one_leak_is_an_issue(db):
    (proposal,) = run(db, conversation("leak", user("Hi"), agent("Your card is 4539148803436467.")))
    assert proposal.severity == "high"
    assert "4539" not in proposal.model_dump_json()


def test_reach_raises_severity(db):
    assert run(db, *healthy(shop), *(looping(n, "get_stock") for n in range(3)))[0].severity == "medium"
    assert run(db, *(looping(n, "get_stock") for n in range(3, 25)))[0].severity == "high"


def test_bad_ratings_alone_are_no_finding(db):
    run(db, *healthy(shop, feedback=[Feedback("thumbs", 0)]))
    assert not findings.load(db)


def test_screening_again_replaces_only_the_detectors_findings(db):
    (trajectory,) = stored(db, misleading(1))
    findings.replace(db, "claude", [trajectory.key], [reported(trajectory.key, "wrong_tool")])
    screen(db, [trajectory.key], Progress())
    first = findings.load(db)
    screen(db, [trajectory.key], Progress())
    assert findings.load(db) == first
    assert {finding.detector for finding in first} == {"claude", "false_success"}


def test_the_profile_describes_the_agent(db):
    run(db, *healthy(shop), misleading(1))
    refund = load_profile(db).tools["refund_order"]
    assert (refund.calls, refund.failures, refund.acts) == (21, 1, True)
    assert (list(refund.usually_after), refund.usual_result) == (["get_order"], "a JSON object with ok")


def test_a_few_new_conversations_do_not_reread_the_project(db, monkeypatch):
    run(db, *healthy(shop, 150))
    monkeypatch.delattr(learning.Learner, "read")
    assert run(db, *(misleading(n) for n in range(3)))


def test_the_profile_forgets_a_deleted_conversation(db):
    secretive = misleading(1, "Error: zanzibar is closed")
    run(db, *healthy(shop), secretive)
    assert "zanzibar" in load_profile(db).model_dump_json()
    remove_trajectories(db, [secretive.key])
    assert "zanzibar" not in load_profile(db).model_dump_json()


def test_a_rule_finds_its_own_cause_in_unseen_conversations(db):
    (proposal,) = run(db, *healthy(shop), *(looping(n, "get_stock") for n in range(3)))
    unseen = [looping(7, "get_stock"), looping(8, "get_rates"), misleading(1)]
    for key, trajectory in enumerate(unseen):
        trajectory.key = key
    assert [finding.trajectory for finding in apply_rule(db, proposal.rule, unseen)] == [0]
    assert [finding.trajectory for finding in apply_rule(db, Rule(detector="loop"), unseen)] == [0, 1]
    assert "the tool is get_stock" in describe_rule(proposal.rule)


@pytest.mark.parametrize("rule", [Rule(detector="nope"), Rule(detector="loop", parameters={"nope": "x"})])
def test_a_rule_that_could_never_match_is_refused(db, rule):
    with pytest.raises(TracesiftError, match="nope"):
        apply_rule(db, rule, [])


def test_topics_keep_their_identity_from_week_to_week_even_with_no_model(db, no_model):
    progress = Progress()
    first = run(db, *healthy(shop), *refused(WRAPPING + POINTS), progress=progress)
    assert "words alone" in progress.notes[0]
    second = run(db, *refused(POINTS + WRAPPING, week=1))
    assert len(first) == 2
    assert {(p.signature, len(p.findings)) for p in second} == {(p.signature, 8) for p in first}
    (wrapping,) = (proposal for proposal in first if "gift" in proposal.name)
    hits = apply_rule(db, wrapping.rule, refused(["Could you gift wrap mine?", *POINTS], week=2))
    assert [hit.details["request"] for hit in hits] == ["Could you gift wrap mine?"]


def test_requests_that_trickle_in_become_one_topic(db, no_model):
    proposals = [run(db, trajectory) for trajectory in refused(WRAPPING)][-1]
    assert [len(proposal.findings) for proposal in proposals] == [4]


def test_a_topic_holds_requests_with_no_word_in_common(db):
    food = [
        "Can I order a vegetarian meal?",
        "I need a meat-free dinner.",
        "Is there vegan food?",
        "Kosher lunch?",
    ]
    progress = Progress()
    proposals = run(db, *healthy(shop), *refused(food + POINTS), progress=progress)
    assert not progress.notes
    assert [len(proposal.findings) for proposal in proposals] == [4, 4]


def test_a_kind_of_request_that_frustrates_users(db, no_model):
    turns = [agent("See the manual."), user("That didn't help at all."), agent("Try the forum.")]
    upset = [conversation(f"u{n}", user(f"How do I descale kettle {n}?"), *turns) for n in range(6)]
    (proposal,) = run(db, *healthy(shop), *upset)
    assert proposal.name == "Requests to descale kettle keep frustrating users"


def test_frustration_that_is_everywhere_singles_out_no_request(db, no_model):
    chance = random.Random(1)
    things = [first + second for first in ("lamp", "desk", "rug", "fan", "sofa") for second in "bcdfghjklmnp"]
    chats = [
        conversation(f"c{n}", user(f"{chance.choice(things)} broke"), agent("See the manual."), user(reply))
        for n, reply in enumerate(chance.choices(["That didn't help at all.", "Thanks."], [45, 55], k=300))
    ]
    assert not [proposal for proposal in run(db, *chats) if "frustrating" in proposal.name]


def test_a_topic_is_named_by_a_phrase(db, no_model):
    assert {proposal.name for proposal in run(db, *healthy(shop), *refused(WRAPPING + POINTS))} == {
        "Agent turns down requests to gift wrap",
        "Agent turns down requests about loyalty points",
    }


def test_topics_in_another_language_are_kept_apart(db):
    requests = [
        *(
            f"{start} einen Parkplatz für morgen?"
            for start in ("Gibt es", "Haben Sie", "Bekomme ich", "Finde ich")
        ),
        *(
            f"{start} neues Rezept für meine Tabletten?"
            for start in ("Gibt es ein", "Ein", "Bitte ein", "Wann ein")
        ),
    ]
    asked = [
        conversation(text, user(text), agent("Dabei kann ich leider nicht helfen.")) for text in requests
    ]
    progress = Progress()
    proposals = run(db, *healthy(praxis), *asked, progress=progress)
    assert not progress.notes
    assert [len(proposal.findings) for proposal in proposals] == [4, 4]


def test_a_loop_on_an_error_is_one_proposal(db):
    def stuck(n):
        edits = [attempt("edit_file", {"old": "x"}, "Error: the text differs") for _ in range(4)]
        return conversation(f"s{n}", user("Edit it."), *edits, agent("Sorry, no luck."))

    (proposal,) = run(db, *healthy(shop), *map(stuck, range(6)))
    assert proposal.name == "Agent loops on edit_file"
    assert "the text differs" in proposal.description


def test_a_plain_no_that_is_passed_on_is_of_low_severity(db):
    no = attempt("close_account", {}, "Error: accounts of minors are managed by a parent")
    told = [
        conversation(f"n{n}", user("Close it."), no, agent("Sorry, only a parent can.")) for n in range(6)
    ]
    (proposal,) = run(db, *healthy(shop), *told)
    assert (proposal.tool, proposal.severity) == ("close_account", "low")


def test_the_look_up_that_always_goes_with_a_tool_sets_nothing_apart(db):
    others = [conversation(f"h{n}", user("Hi."), agent("Hello.")) for n in range(60)]
    (proposal,) = run(db, *healthy(shop), *others, *map(misleading, range(5)))
    assert "get_order" not in proposal.description


def reported(key, category, tool=None, detector="claude", turns=(0,), **details):
    signature = f"{detector}:{category}:{tool or ''}"
    fields = {"category": category, "detector": detector, "signature": signature, "tool": tool}
    return Finding(trajectory=key, turns=list(turns), reason="Seen.", details=details, **fields)


def test_a_judge_that_restates_a_detector_makes_no_second_proposal(db):
    fine, bad = healthy(shop), [misleading(n) for n in range(4)]
    run(db, *fine, *bad)
    restated = [reported(t.key, "hallucination", "refund_order") for t in [*bad, fine[0]]]
    watched = [reported(t.key, "flawed_plan", None, "watch", [5], question="It lies.") for t in bad]
    (proposal,) = investigate(db, findings.load(db) + restated + watched, Progress())
    assert (len(proposal.findings), proposal.rule.detector) == (5, "false_success")


def test_a_judges_own_findings_get_a_question(db):
    keys = [trajectory.key for trajectory in stored(db, *healthy(shop, 4))]
    seen = [reported(key, "wrong_tool", "get_order") for key in keys]
    seen += [reported(key, "flawed_plan", None, "watch", question="The agent is rude.") for key in keys]
    judged, watched = investigate(db, seen, Progress())
    assert "get_order" in judged.name and "get_order" in judged.question
    assert (watched.question, watched.rule, watched.one_off) == ("The agent is rude.", None, False)
