import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.text.tool_results import reads_as_failure
from engine.traits.errors import error_kind, error_template

TRACEBACK = "Traceback (most recent call last):\n  File \"a.py\", line 3\nKeyError: 'sku'"


@pytest.mark.parametrize(
    "text",
    [
        "Error: no such basket",
        "[ERROR] disk full",
        "requests.exceptions.ConnectionError: refused",
        "HTTP/1.1 502 Bad Gateway\nserver: edge",
        "503 Service Unavailable",
        "The request timed out after 30 s",
        "Refund failed: ledger closed",
        "bash: pytets: command not found",
        "fatal: not a git repository",
        "Fehler: Konto gesperrt",
        "错误：库存不足",
        "<tool_use_error>no such file</tool_use_error>",
        "<error>no such file</error>",
        TRACEBACK,
        f"starting\n{TRACEBACK}",
        "collected 9 items\n=== 2 failed, 7 passed in 0.4s ===",
        "linking\nProcess exited with code 2",
        '{"success": false}',
        "{'ok': False, 'why': None}",
        '{"error": {"code": "card_declined"}}',
        '{"errors": [{"message": "boom"}], "data": null}',
        '{"statusCode": 500, "body": ""}',
        '{"status": "failed", "reason": "ledger closed"}',
        '{"code": "DEADLINE_EXCEEDED", "message": "slow"}',
        '{"stdout": "", "exit_code": 1}',
        '{"isError": true, "content": []}',
        '[{"type": "text", "text": "Error: no such basket"}]',
        '{"result": {"error": "boom"}}',
        '"Error: no such basket"',
        '{"erfolg": false}',
        "no such column: amt",
        "Mail not sent: connection refused",
        "status: error\nmessage: quota used up",
        "<response><status>error</status></response>",
        "<returncode>1</returncode>\n<output></output>",
        "Tests:  2 failed, 5 passed, 7 total\nTime: 1s",
        "Le service est indisponible",
    ],
)
def test_a_failure_is_read_from_the_content(text):
    assert reads_as_failure(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "404",
        "500 units in stock",
        "Error handling guide\nAlways catch exceptions.",
        "Error rate: 0.2%",
        "Errors: 0",
        "Ticket INC-77 created: VPN timed out",
        "<returncode>0</returncode>\n<output></output>",
        "Tests:  0 failed, 5 passed",
        "error: none",
        "No errors found.",
        "12 passed, 0 failed",
        "exit code 0",
        "def f():\n    raise ValueError('bad')",
        "app.log:3: ERROR connection refused\napp.log:9: INFO up",
        '{"error": null, "failures": 0, "data": {"id": 1}}',
        '{"errors": [], "warnings": ["slow"]}',
        '{"error": {"code": 0, "message": ""}}',
        '{"ok": true, "message": "Error: was fixed"}',
        '{"payment_id": "p1", "amount": 3, "status": "failed"}',
        '[{"id": 1, "error": "disk"}, {"id": 2, "error": "net"}]',
        '{"city": "Austin", "code": 512}',
        '{"model": "fit", "error": 0.02}',
    ],
)
def test_data_about_failures_is_no_failure(text):
    assert not reads_as_failure(text)


def test_repeats_of_an_error_share_a_template():
    first = error_template('{"error": "order A-17 not found for \'ann\' after 31 ms", "id": "9f"}')
    assert first == error_template('{"error": "order B-902 not found for \'bo\' after 7 ms", "id": "c1"}')
    assert first == "order # not found for … after # ms"
    assert error_template(TRACEBACK) == "KeyError: …"
    assert error_template("<html><title>502 Bad Gateway</title></html>") == "502 Bad Gateway"
    assert error_template("To origin\nerror: failed to push\nexit code: 1") == "error: failed to push"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ('{"status": 502}', "unavailable"),
        ("Error: timed out", "unavailable"),
        ("HTTP 429", "unavailable"),
        ("HTTP 403", "denied"),
        ("Error: invalid argument timeout", "invalid"),
        ("Error: sku must be a string", "invalid"),
        ("Error: basket 503 not found", "not found"),
        ("Error: the total is 500, but 450 was paid", "refused"),
    ],
)
def test_errors_fall_into_families(text, kind):
    assert error_kind(text) == kind


@given(st.text() | st.text(alphabet="{}[]\"':, error1\n"))
def test_any_text_can_be_read(text):
    assert reads_as_failure(text) in (True, False)
    assert len(error_template(text)) <= 120
