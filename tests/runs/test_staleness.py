"""A run redoes what another version or model made, and only that."""

from contextlib import contextmanager
from dataclasses import replace

import pytest

from engine.clusters.update import is_stale, update_clusters
from engine.evaluators.evaluators import edit, enable, run_test
from engine.judges.local import indexing, method
from engine.overview.document import add_items
from engine.runs.run import run
from engine.runs.status import project_status
from engine.runtime import versions
from engine.runtime.jobs import Progress
from engine.screening import profile, staleness, topics
from engine.screening.registry import DETECTORS
from engine.screening.screen import screen
from store import clusters, evaluator_results, evidence, findings, readings, search_index
from store import profile as stored_profile
from store import topics as stored_topics
from store.records.evaluator import Check
from tests.support.builders import agent, conversation, stored, user
from tests.support.models import without_models
from tests.support.run_scripts import script
from tests.support.shop import LOOP_RULE, chat

FOOD = [
    "Can I order a vegetarian meal?",
    "I need a meat-free dinner.",
    "Is there vegan food?",
    "Kosher lunch?",
]
LINE = "The user wants something to eat"


def refused(requests):
    return [conversation(text, user(text), agent("Sorry, I can't do that.")) for text in requests]


def parcels(db, loops=4):
    return stored(db, *(chat(f"c{n}", loops=n < loops) for n in range(12)))


def has_nothing_to_do(db, judge="local"):
    return run(db, Progress(), judge).id is None


@contextmanager
def calls_counted():
    """The names of the detectors that read anything."""
    called = set()
    with pytest.MonkeyPatch.context() as patch:
        for name, each in DETECTORS.items():
            patch.setitem(
                DETECTORS, name, replace(each, find=lambda c, d=each: called.add(d.name) or d.find(c))
            )
        yield called


def mend(monkeypatch, name, **changes):
    monkeypatch.setitem(DETECTORS, name, replace(DETECTORS[name], version=99, **changes))


def test_a_mended_detector_alone_reads_the_project_again(db, monkeypatch):
    parcels(db)
    run(db, Progress())
    before = findings.load(db)
    mend(monkeypatch, "oversized_result")
    assert project_status(db).next_step == "run"
    with calls_counted() as called:
        assert run(db, Progress()).read == 12
    assert (called, findings.load(db)) == ({"oversized_result"}, before)
    assert has_nothing_to_do(db)
    assert project_status(db).unread == 0


def test_a_conversation_that_changes_while_one_detector_catches_up_is_read_by_all(db, monkeypatch):
    changed = parcels(db)[-1]
    run(db, Progress())
    mend(monkeypatch, "oversized_result")
    ((detectors, keys),) = staleness.due(db)
    changed.turns = chat(changed.id, loops=True).turns
    stored(db, changed)
    screen(db, keys, Progress(), detectors)
    assert staleness.due(db) == [(list(DETECTORS), [changed.key])]


def test_a_detector_is_stale_when_one_that_it_uses_is():
    detector = DETECTORS["excess_steps"]
    assert replace(detector, uses=[replace(detector.uses[0], version=99)]).method != detector.method


def test_a_mended_detector_takes_back_its_evidence_and_its_rule_is_scored_again(db, monkeypatch):
    first, *others = (trajectory.key for trajectory in parcels(db)[:4])
    (issue,) = run(db, Progress()).created
    enable(db, [issue], Progress())
    stored(db, chat("later", loops=False))
    find = DETECTORS["loop"].find
    mend(monkeypatch, "loop", find=lambda c: find(c) if c.trajectory.key != first else [])
    run(db, Progress())
    assert sorted(evidence.trajectories_of(db, issue)) == others
    assert evaluator_results.monitor_totals(db)[issue] == (3, 12, 0)
    figures = evaluator_results.figures(db, [issue])[issue]
    assert (figures.caught, figures.false_alarms) == (3, 0)
    assert has_nothing_to_do(db)


def test_a_profile_of_another_version_is_not_used(db):
    keys = [trajectory.key for trajectory in parcels(db)]
    old = profile.refresh_profile(db, Progress()).model_copy(update={"method": "old", "usual_calls": 77})
    stored_profile.save(db, old, keys)
    assert profile.load_profile(db).usual_calls == 1


def test_topics_made_without_the_model_are_made_again_with_it(db):
    parcels(db, loops=0)
    stored(db, *refused(FOOD))
    with without_models():
        assert run(db, Progress()).created == []
        assert has_nothing_to_do(db)
    record = run(db, Progress())
    (issue,) = record.created
    assert (record.read, len(evidence.trajectories_of(db, issue))) == (0, 4)
    assert has_nothing_to_do(db)


def test_vectors_of_two_models_never_meet(db, monkeypatch):
    parcels(db, loops=0)
    stored(db, *refused(FOOD))
    (issue,) = run(db, Progress()).created
    embedded = topics.Topics._embedded
    monkeypatch.setattr(topics.Topics, "_embedded", lambda self, requests: -embedded(self, requests))
    for module in (topics, staleness):
        monkeypatch.setattr(module, "topic_model", lambda *_: "mirror")
    (late,) = stored(db, *refused(["Could I have a vegan dinner?"]))
    run(db, Progress())
    assert late.key in evidence.trajectories_of(db, issue)
    assert {member.model for member in stored_topics.members(db, "refusal", 1)} == {"mirror"}


def watched(db):
    return {finding.trajectory for finding in findings.load(db, detectors=["watch"])}


def test_a_watch_line_read_without_its_model_is_read_again_and_never_the_other_way(db):
    parcels(db, loops=0)
    (hungry,) = stored(
        db, conversation("hungry", user("I am starving. Get me a pizza."), agent("Certainly."))
    )
    add_items(db, "watch", [LINE])
    with without_models():
        run(db, Progress())
    assert watched(db) == set()
    run(db, Progress())
    assert watched(db) == {hungry.key}
    with without_models():
        assert has_nothing_to_do(db)


def test_a_question_evaluator_tested_without_its_model_is_tested_again(db):
    parcels(db)
    (issue,) = run(db, Progress()).created
    edit(db, issue, [Check(question="The agent repeated a call")])
    with without_models():
        run_test(db, [issue], Progress())
    assert [versions.NO_MODEL in made_by for _, made_by in evaluator_results.methods(db)] == [True]
    run(db, Progress())
    assert [versions.NO_MODEL in made_by for _, made_by in evaluator_results.methods(db)] == [False]


def test_what_was_paid_for_is_kept_through_an_upgrade(db, claude, monkeypatch):
    parcels(db)
    add_items(db, "watch", [LINE])
    claude.script = script()
    run(db, Progress(), "claude")
    (line,) = readings.readers(db, "watch:")
    paid, read_by = len(claude.requests), readings.methods(db, line)
    assert read_by[0].startswith(readings.methods(db, "claude")[0])  # both name the model
    monkeypatch.setattr(versions, "TEXT", 99)
    for judge in ("local", "claude"):
        run(db, Progress(), judge)
    assert (len(claude.requests), readings.methods(db, line)) == (paid, read_by)


def test_a_mended_rule_does_not_replace_what_was_paid_for_in_its_evaluator(db, claude, monkeypatch):
    parcels(db)
    (issue,) = run(db, Progress()).created
    edit(db, issue, [Check(rule=LOOP_RULE), Check(question="The agent repeated a call")])
    claude.script = script()
    run_test(db, [issue], Progress(), "claude")
    paid = evaluator_results.methods(db)
    mend(monkeypatch, "loop")
    run(db, Progress())
    assert evaluator_results.methods(db) == paid != []


def test_the_search_index_follows_the_detectors_that_feed_it(db, monkeypatch):
    parcels(db)
    add_items(db, "watch", [LINE])
    run(db, Progress())
    models = method.obtain_models(False, Progress())
    mend(monkeypatch, "unconfirmed_action")
    assert search_index.unindexed(db, method.index_method(models)) == []
    mend(monkeypatch, "loop")
    assert len(search_index.unindexed(db, method.index_method(models))) == 12
    monkeypatch.setattr(indexing, "_held", {})  # an upgrade starts a new process
    run(db, Progress())
    assert search_index.unindexed(db, method.index_method(models)) == []


def test_clusters_made_without_the_model_are_formed_again_with_it(db):
    parcels(db)
    with without_models():
        update_clusters(db, Progress())
        assert not is_stale(db)
    assert versions.NO_MODEL in clusters.method(db)
    update_clusters(db, Progress())
    assert "MiniLM" in clusters.method(db)
    with without_models():
        assert not is_stale(db)
