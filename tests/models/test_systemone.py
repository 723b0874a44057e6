import sys

import pytest

from engine.models.hosted import connection, keys
from engine.models.hosted.errors import HostedError
from engine.models.hosted.systemone import Choice, Request, SystemOne
from engine.runtime.jobs import Progress
from store import model_calls, settings
from store.errors import TracesiftError
from tests.support.server import free_port
from tests.support.stand_in import in_turn, overloaded, rate_limited

ASKED = Request(
    "It rained all week.",
    {"wet": "Was it wet?", "dry": "Was it dry?"},
    choices={"season": Choice("Which season?", ["summer", "autumn"])},
)


def gateway(db):
    return SystemOne(db, Progress(), "test")


def test_several_questions_are_answered_in_one_call_that_is_paid_for_once(db, systemone):
    systemone.script = in_turn(rate_limited(), overloaded(), {"wet": 0.9, "season": "autumn"})
    for _ in range(2):
        answers = gateway(db).ask(ASKED).value
        assert answers.yes == {"wet": 0.9, "dry": 0.02}
        assert answers.choices["season"]["autumn"] == 1
    [call] = model_calls.latest(db, 10)
    assert len(systemone.requests) == 3 and call.cost_usd > 0 and call.prompt == ASKED.state


@pytest.mark.parametrize("probability", [None, 1.5])
def test_an_unanswered_question_is_a_failure(db, systemone, probability):
    systemone.script = lambda body: {"wet": probability}
    assert "every question" in gateway(db).ask(ASKED).failure


def test_a_key_held_in_memory_is_used_and_never_written(db, systemone, monkeypatch, home):
    monkeypatch.setenv("TYPESAFE_API_KEY", "a-wrong-key")
    monkeypatch.setattr(keys, "_held", {})
    with pytest.raises(HostedError, match="rejected the API key"):
        gateway(db).ask(ASKED)
    keys.hold_key("systemone", systemone.key)
    assert "jev-latest" in connection.test_connection(db, "systemone")
    assert gateway(db).ask(ASKED).value
    assert systemone.key not in repr(model_calls.latest(db, 10)) + repr(settings.load(db))


def test_an_address_where_nothing_listens_stops_the_job(db, systemone):
    settings.update(db, systemone_base_url=f"http://127.0.0.1:{free_port()}")
    with pytest.raises(HostedError, match="Cannot reach System One"):
        gateway(db).ask(ASKED)


def test_a_missing_extra_gives_the_install_command(db, systemone, monkeypatch):
    monkeypatch.setitem(sys.modules, "typesafe_sdk", None)
    with pytest.raises(TracesiftError, match="-m pip install 'typesafe-sdk"):
        gateway(db)


@pytest.mark.parametrize("url", ["nowhere", "http://127.0.0.1:port", "ftp://127.0.0.1"])
def test_a_base_url_that_is_no_web_address_is_refused(db, systemone, monkeypatch, url):
    monkeypatch.setenv("TYPESAFE_BASE_URL", url)
    with pytest.raises(HostedError, match="base URL"):
        gateway(db)


def test_a_time_out_costs_only_its_own_reply(db, systemone, monkeypatch):
    monkeypatch.setattr("engine.models.hosted.systemone.TIMEOUT_SECONDS", 0.2)
    systemone.delay = 1
    assert gateway(db).ask(ASKED).failure == "The request timed out."
