import numpy as np
import pytest

from engine.runtime.jobs import Progress
from engine.search.ranking import match_count
from engine.search.search import new_search, run_search
from engine.search.stopping import TARGET_RECALL, expected_missed, may_stop
from tests.support.builders import stored
from tests.support.searching import shop, systemone_finds_lost


def search(db, quick=True):
    """No word of the question is in any conversation, so only verdicts can guide it."""
    return run_search(db, new_search(db, "vanished goods", "systemone", quick=quick), Progress())


def test_it_finds_the_matches_in_a_fraction_of_the_reads_and_can_go_on(db, systemone):
    stored(db, *shop(400, lost_every=10))
    systemone.script = systemone_finds_lost
    first = search(db)
    read = len(systemone.requests)
    assert match_count(db, first) == 40 and first.counts.read == read < 200
    assert first.missed < 3 and "estimates" in first.shortfall
    assert search(db).missed == first.missed and len(systemone.requests) == read
    assert not search(db, quick=False).shortfall and len(systemone.requests) == 400


def test_conversations_that_arrive_later_are_not_written_off(db, systemone):
    stored(db, *shop(200, lost_every=10))
    systemone.script = systemone_finds_lost
    search(db)
    stored(db, *shop(50, lost_every=10, first=200))
    assert match_count(db, search(db)) == 25


def test_a_project_of_one_conversation_is_simply_read(db, systemone):
    stored(db, *shop(1))
    systemone.script = systemone_finds_lost
    results = search(db)
    assert match_count(db, results) == 1 and results.missed is None


@pytest.mark.parametrize("prevalence", [0.03, 0.1, 0.4])
def test_the_rule_keeps_its_recall_even_where_nothing_can_be_learned(prevalence):
    random, recalls = np.random.default_rng(0), []
    for _ in range(40):
        hits = random.random(1_000) < prevalence
        stop = next((n for n in range(20, 1_000, 20) if may_stop(hits[:n], hits[:n].sum(), 1_000 - n)), 1_000)
        recalls.append(hits[:stop].sum() / hits.sum())
    assert np.mean(np.array(recalls) >= TARGET_RECALL) >= 0.8


def test_finding_nothing_is_no_reason_to_stop_early():
    assert not may_stop(np.zeros(900, bool), 0, 100)


def test_the_estimate_grows_with_the_matches_that_were_still_coming():
    dried_up, trickling = (np.array([1] * 40 + tail * 8, bool) for tail in ([0] * 10, [1] + [0] * 9))
    assert expected_missed(dried_up, 500) < 3 < expected_missed(trickling, 500)
