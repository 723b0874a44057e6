import pytest

from engine.evaluators import sandbox
from engine.evaluators.code_contract import STARTER
from engine.runtime.jobs import Progress
from tests.support.builders import conversation, step, user

BROKEN = conversation("broken", user("Hi"), step("pay", failed=True))
FINE = conversation("fine", user("Hi"), step("pay"))


@pytest.fixture
def box(monkeypatch):
    monkeypatch.setattr(sandbox, "TIME_LIMIT_SECONDS", 0.5)
    with sandbox.Sandbox(Progress()) as box:
        yield box


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("while True: pass", "ran for more than"),
        ("return len('a' * 10**10) > 0", "MB of memory"),
        ("return open('notes.txt').read()", "no files"),
        ("import socket", "No module named 'socket'"),
        ("return trace['nothing']", "Line 3: KeyError"),
        ("return 'yes'", "must return True, False"),
        ("return {'failed': True, 'turns': [99]}", "numbers of turns"),
    ],
)
def test_bad_code_fails_alone_and_says_why(box, body, message):
    code = f"def evaluate(trace):\n    if trace['id'] == 'broken':\n        {body}\n    return False"
    failed, unaffected = box.run(code, [BROKEN, FINE])
    assert failed.outcome == "error"
    assert message in failed.reason
    assert unaffected.outcome == "clear"


def test_code_that_keeps_overrunning_is_given_up_on(box):
    results = box.run("def evaluate(trace):\n    return len('a' * 10**10) > 0", [FINE] * 20)
    assert results[-1].reason.startswith("Not run")
    assert [result.outcome for result in box.run(STARTER, [BROKEN, FINE])] == ["hit", "clear"]


def test_no_state_passes_from_one_conversation_to_the_next(box):
    code = "seen = []\ndef evaluate(trace):\n    seen.append(1)\n    return len(seen) > 1"
    assert {result.outcome for result in box.run(code, [FINE] * 5)} == {"clear"}


def test_code_can_skip_and_its_prints_go_nowhere(box, capfd):
    (result,) = box.run("def evaluate(trace):\n    print('x')\n    return {'failed': None}", [FINE])
    assert result.outcome == "skipped"
    assert capfd.readouterr().out == ""
