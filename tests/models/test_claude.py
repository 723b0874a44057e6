import threading

import pytest
from pydantic import BaseModel

from engine.models.hosted import claude as claude_module
from engine.models.hosted import connection
from engine.models.hosted.claude import Claude, Request, Tool
from engine.models.hosted.errors import HostedError, SpendCapError
from engine.models.hosted.pricing import Usage, cost
from engine.runtime.jobs import CancelledError, Progress
from store import model_calls, settings
from store.errors import TracesiftError
from store.references import remove_trajectories
from tests.support.builders import conversation, stored, user
from tests.support.claude_stand_in import cut_off, prompt_of, refusal, tool_results_of, use_tool
from tests.support.stand_in import HttpError, in_turn, overloaded, rate_limited


class Echo(BaseModel):
    said: str


class Lookup(BaseModel):
    number: int


DOUBLE = Tool("double", "Doubles a number.", Lookup, lambda asked: str(asked.number * 2))


def request(prompt="hello", model="claude-haiku-5-5", system="Repeat it.", **fields):
    return Request(model, system, prompt, Echo, **fields)


def numbered(count, **fields):
    return [request(f"number {number}", **fields) for number in range(count)]


def echo(body):
    return {"said": prompt_of(body)}


def doubling(body):
    results = tool_results_of(body)
    return {"said": results[-1]} if results else use_tool("double", number=21)


def gateway(db, progress=None, **options):
    return Claude(db, progress or Progress(), "test", **options)


def test_a_call_is_logged_with_prompt_reply_and_cost(db, claude):
    claude.script, progress = echo, Progress()
    assert gateway(db, progress, run=7).ask(request()).value == Echo(said="hello")
    [call] = model_calls.of_run(db, 7)
    assert (call.instructions, call.prompt, call.reply) == ("Repeat it.", "hello", '{"said": "hello"}')
    billed = Usage(claude.usage["input_tokens"], claude.usage["output_tokens"])
    assert call.cost_usd == progress.spent_usd == cost("claude-haiku-5-5", billed)
    assert model_calls.totals(db, 7)[0]["calls"] == 1


@pytest.mark.parametrize(
    ("reply", "word"),
    [
        (cut_off('{"said": "whole"}'), "cut off"),
        (refusal(), "refused"),
        ("prose", "form"),
        ({"x": 1}, "form"),
    ],
)
def test_a_bad_reply_is_a_failure_that_is_paid_for_and_asked_again_later(db, claude, reply, word):
    claude.script, progress = in_turn(reply, {"said": "ok"}), Progress()
    first = gateway(db, progress).ask(request())
    assert first.value is None and word in first.failure and progress.spent_usd > 0
    assert gateway(db).ask(request()).value.said == "ok"


def test_rate_limits_and_overload_are_survived(db, claude):
    claude.script = in_turn(rate_limited(), overloaded(), rate_limited(0.05), {"said": "ok"})
    assert [reply.value.said for _, reply in gateway(db).ask_many(numbered(10))] == ["ok"] * 10


def test_one_request_that_always_fails_costs_only_its_own_reply(db, claude):
    claude.script = lambda body: overloaded() if prompt_of(body) == "number 3" else echo(body)
    failed = [asked.prompt for asked, reply in gateway(db).ask_many(numbered(8)) if reply.failure]
    assert failed == ["number 3"]


def test_a_service_that_fails_everything_stops_the_job(db, claude):
    claude.script = lambda body: HttpError(400, f"Your credit is too low for {claude.key}")
    with pytest.raises(HostedError, match=r"in a row: Your credit is too low for \[key\]"):
        list(gateway(db).ask_many(numbered(1000)))
    assert len(claude.requests) < 200


def test_a_bad_key_stops_after_one_request_and_is_not_shown(db, claude, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "a-wrong-key")
    with pytest.raises(HostedError, match="rejected the API key") as caught:
        list(gateway(db).ask_many(numbered(100)))
    assert len(claude.rejections) == 1 and "a-wrong-key" not in str(caught.value)


def test_a_missing_key_and_an_unknown_model_are_named(db, claude, monkeypatch):
    with pytest.raises(HostedError, match="claude-typo"):
        gateway(db).ask(request(model="claude-typo"))
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with pytest.raises(TracesiftError, match="Set ANTHROPIC_API_KEY"):
        gateway(db)


def test_a_time_out_is_a_failure_that_counts_against_the_cap(db, claude, monkeypatch):
    monkeypatch.setattr(claude_module, "BASE_TIMEOUT_SECONDS", 0)
    claude.delay, progress = 0.5, Progress()
    assert gateway(db, progress).ask(request(max_tokens=1)).failure == "The request timed out."
    assert progress.spent_usd > 0


def test_parallel_requests_are_bounded_and_cannot_overshoot_the_cap(db, claude):
    settings.update(db, spend_cap_usd=0.02, concurrency=8)
    claude.script, claude.delay, progress = lambda body: {"said": "x" * 1900}, 0.02, Progress()
    answered = []
    with pytest.raises(SpendCapError, match=r"spend cap of \$0.02"):
        answered.extend(gateway(db, progress).ask_many(numbered(500, max_tokens=500)))
    assert 0.018 < progress.spent_usd <= 0.02
    assert len(answered) == len(claude.requests) and 1 < claude.most_at_once <= 8


def test_gateways_of_one_job_share_the_token_cap_of_a_model_with_no_price(db, claude):
    settings.update(db, token_cap=5_000)
    claude.script, progress = lambda body: {"said": "x" * 1900}, Progress()
    with pytest.raises(SpendCapError, match="token cap of 5,000"):
        for asked in numbered(50, model="claude-opus-5-6", max_tokens=500):
            gateway(db, progress).ask(asked)
    assert 0 < claude.usage.total() == progress.spent_tokens <= 5_000


def test_a_stopped_job_resumes_without_paying_twice(db, claude):
    settings.update(db, concurrency=4)
    claude.script, claude.delay, progress = echo, 0.02, Progress()
    with pytest.raises(CancelledError):
        for _ in gateway(db, progress).ask_many(numbered(60)):
            progress.stop.set()
    assert 0 < len(claude.requests) < 60
    replies = list(gateway(db).ask_many(numbered(60)))
    assert all(reply.value.said == asked.prompt for asked, reply in replies)
    assert len(replies) == len(claude.requests) == 60


def test_a_long_shared_prefix_is_written_to_the_cache_once(db, claude):
    list(gateway(db).ask_many(numbered(20, system="A long brief. " * 500)))
    assert claude.usage["cache_read_input_tokens"] == 19 * claude.usage["cache_creation_input_tokens"] > 0


def test_tools_run_here_and_a_tool_loop_is_replayed(db, claude):
    claude.script = doubling
    for _ in range(2):
        assert "42" in gateway(db).ask(request(tools=[DOUBLE])).value.said
    assert len(claude.requests) == 2 and not claude.rejections


def test_wrong_tool_calls_are_told_to_the_model_and_endless_ones_fail(db, claude):
    claude.script = in_turn(
        use_tool("nonesuch"), use_tool("double", number="many"), use_tool("double", number=1)
    )
    assert "kept calling" in gateway(db).ask(request(tools=[DOUBLE], max_rounds=3)).failure
    unknown, invalid, _ = tool_results_of(claude.requests[-1])
    assert "no such tool" in unknown and "valid integer" in invalid and not claude.rejections


def test_logged_text_goes_with_its_conversation_and_is_not_kept_for_an_unstored_one(db, claude):
    [kept] = stored(db, conversation("a", user("private")))
    gateway(db).ask(request("private", trajectories=[kept.key]))
    gateway(db).ask(request("also private", trajectories=[0]))
    remove_trajectories(db, [kept.key])
    assert [call.prompt for call in model_calls.latest(db, 10)] == [model_calls.WITHHELD]


def test_a_batch_costs_half_and_carries_tool_loops_and_failures(db, claude):
    claude.script = lambda body: refusal() if prompt_of(body) == "number 0" else doubling(body)
    progress = Progress()
    replies = {
        a.prompt: r for a, r in gateway(db, progress, batch=True).ask_many(numbered(5, tools=[DOUBLE]))
    }
    assert "refused" in replies.pop("number 0").failure
    assert all("42" in reply.value.said for reply in replies.values()) and len(claude.batches) == 2
    full_price = cost("claude-haiku-5-5", Usage(claude.usage["input_tokens"], claude.usage["output_tokens"]))
    assert progress.spent_usd == pytest.approx(full_price / 2)


def test_a_batch_left_waiting_is_collected_by_the_next_job(db, claude):
    claude.script, claude.hold_batches = echo, True
    progress = Progress(on_note=lambda note: threading.Timer(0.05, progress.stop.set).start())
    with pytest.raises(CancelledError):
        list(gateway(db, progress, batch=True).ask_many(numbered(5)))
    claude.hold_batches = False
    replies = list(gateway(db, batch=True).ask_many(numbered(6)))
    assert all(reply.value.said == asked.prompt for asked, reply in replies)
    assert len(replies) == len(claude.requests) == 6 and not model_calls.awaited(db, "test")


def test_batches_keep_under_the_cap(db, claude):
    settings.update(db, spend_cap_usd=0.002)
    claude.script, progress = lambda body: {"said": "x" * 1900}, Progress()
    with pytest.raises(SpendCapError):
        list(gateway(db, progress, batch=True).ask_many(numbered(100, max_tokens=500)))
    assert 0 < progress.spent_usd <= 0.002


def test_the_connection_test_uses_the_url_and_models_in_settings(db, claude, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"{claude.url}/elsewhere")
    settings.update(db, claude_base_url=claude.url)
    assert "claude-sonnet-5-6" in connection.test_connection(db, "claude")
    settings.update(db, screener_model="claude-typo")
    with pytest.raises(HostedError, match="claude-typo"):
        connection.test_connection(db, "claude")
    assert not claude.requests
