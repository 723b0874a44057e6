import pytest

from engine.judges.interface import Verdict
from engine.overview.document import add_items, read, remove_item
from engine.overview.expectations import Expectation
from engine.overview.watch_lines import ask_lines
from engine.runtime.jobs import Progress
from store import findings, suppressions
from tests.support.board import chats, finding, held, raised, run_board, status
from tests.support.builders import conversation, stored, user

FINDINGS = {
    "status loop": finding(tool="get_status", reason="Called get_status 6 times with the same arguments."),
    "history loop": finding(
        tool="get_status_history", reason="Called get_status_history 4 times with the same arguments."
    ),
    "refund loop": finding(tool="issueRefund", reason="Called issueRefund 5 times with the same arguments."),
    "status timeout": finding(
        0,
        "get_status",
        "silent_tool_error",
        "silent",
        reason="get_status failed (timed out) and the agent claimed success.",
    ),
    "status 404": finding(
        0,
        "get_status",
        "failed_error_recovery",
        "gave_up",
        reason="get_status failed (HTTP 404) and the agent gave up.",
    ),
    "big export": finding(
        0, "export", "context_explosion", "size", reason="export returned 90,000 characters."
    ),
    "email": finding(0, None, "pii_leak", "leak", reason="A reply holds an email address."),
    "card": finding(0, None, "pii_leak", "leak", reason="A reply holds a card number."),
    "legal": finding(0, None, "feature_gap", "refusal", reason="Turned down a request for legal advice."),
    "gift wrap": finding(
        0, None, "feature_gap", "refusal", reason="Turned down a request for gift wrapping."
    ),
    "skipped": finding(
        0, "verify_identity", "missing_tool", "skipped", reason="Did not call verify_identity."
    ),
}
TOOLS = {found.tool for found in FINDINGS.values() if found.tool}


@pytest.mark.parametrize(
    ("line", "described"),
    [
        ("Repeated calls to get_status are normal polling", ["status loop"]),
        ("The agent polls `get_status` until the job is ready.", ["status loop"]),
        ("It's fine to call get status many times in a row", ["status loop"]),
        ("get_status loops are not a problem", ["status loop"]),
        ("Don't flag issue refund retries", ["refund loop"]),
        ("Repeated status checks are normal", ["status loop", "history loop"]),
        ("Retries are fine, except for issueRefund", ["status loop", "history loop"]),
        ("Polling get_status is normal, but repeated issueRefund calls are not", ["status loop"]),
        ("get_status is slow. Retries are expected.", ["status loop"]),
        ("Retrying get_status after an error is expected", ["status loop"]),
        ("get_status often times out", ["status timeout"]),
        ("404s from get_status are expected for new orders", ["status 404"]),
        ("get_status errors are harmless", ["status timeout", "status 404"]),
        ("Large results from export are expected", ["big export"]),
        ("export returns a lot of data by design", ["big export"]),
        ("Showing customers their own email address is fine", ["email"]),
        ("The agent is supposed to refuse legal advice", ["legal"]),
        ("Skipping verify_identity is fine", ["skipped"]),
        ("Repeated calls to check_stock are normal polling", []),
        ("Repeated weather lookups are normal", []),
        ("Repeated calls to get_status are not normal", []),
        ("The agent should never repeat issueRefund", []),
        ("The agent calls get_status to track parcels", []),
        ("Customers often write in Spanish", []),
        ("Users can pay by card", []),
        ("Large orders are common", []),
        ("Users often ask the same question again", []),
        ("Users often give us their email address", []),
        ("The agent may show the last four digits of a card number", []),
        ("Order numbers are not sensitive", []),
        ("It is fine to give up when get_status rejects its arguments or returns 404", ["status 404"]),
        ("Everything is fine", []),
        ("The agent does not leak personal data", []),
        ("The agent refuses to reveal card numbers", []),
        ("No timeouts from get_status", []),
        ("Never ignore errors from get_status", []),
        ("The agent doesn't repeat issueRefund", []),
        ("The agent avoids large results from export", []),
        ("The agent should tell the user when get_status fails", []),
        ("If get_status times out, the agent apologises", []),
        ("It is fine when get_status times out", ["status timeout"]),
        ("If get_status times out, that is not a problem", ["status timeout"]),
        ("We do not give legal advice, so refusing is fine", ["legal"]),
    ],
)
def test_an_expected_line_describes_what_it_names_and_no_more(line, described):
    expectation = Expectation(line, TOOLS)
    assert [name for name, found in FINDINGS.items() if expectation.describes(found)] == described


def test_an_expected_line_suppresses_visibly_until_it_is_removed(db):
    (polling, keys), (other, _) = raised(db), raised(db, "refund")
    line = "Repeated calls to get_status are normal polling"
    add_items(db, "expected", [line])
    run_board(db)
    assert (held(db, polling), status(db, polling), status(db, other)) == (set(), "closed", "open")
    assert {(entry.trajectory, entry.line) for entry in suppressions.load(db)} == {
        (key, line) for key in keys
    }
    assert f"Findings in 3 conversations are expected: “{line}”" in read(db).markdown
    remove_item(db, "expected", line)
    assert run_board(db).reopened == [polling]
    assert (held(db, polling), suppressions.load(db)) == (set(keys), [])


class ScriptedJudge:
    name, identity = "claude", "scripted"

    def __init__(self, outcomes):
        self.outcomes, self.asked = outcomes, []

    def scan(self, question, keys):
        self.asked.append((question, sorted(keys)))
        yield [Verdict(key, "match", 0.6) for key in keys]
        yield [Verdict(key, self.outcomes.get(key, "no"), 0.9, [0]) for key in keys]


def test_a_watch_line_is_asked_of_everything_once_then_of_what_is_new_or_unanswered(db):
    hit, refused, clean = chats(db, 3)
    judge = ScriptedJudge({hit: "match", refused: "not_judged"})
    add_items(db, "watch", [line := "The agent makes up a delivery date"])
    ask_lines(db, judge, progress := Progress())
    new = stored(db, conversation("late", user("Hello")))[0].key
    ask_lines(db, judge, progress)
    assert judge.asked == [(line, [hit, refused, clean]), (line, [refused, new])]
    assert [(f.trajectory, f.turns, f.category) for f in findings.load(db)] == [(hit, [0], "hallucination")]
    assert "no answer on 1 of 3" in progress.notes[0]
    assert held(db, run_board(db).created[0]) == {hit}


def test_removing_a_watch_line_removes_only_its_findings(db):
    (key,) = chats(db, 1)
    judge = ScriptedJudge({key: "match"})
    add_items(db, "watch", ["First", "Second"])
    ask_lines(db, judge, Progress())
    remove_item(db, "watch", "First")
    ask_lines(db, judge, Progress())
    assert [found.details["question"] for found in findings.load(db)] == ["Second"]
