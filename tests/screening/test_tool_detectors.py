"""Failures around tool calls, and their harmless look-alikes, in several agents."""

import pytest

from store.records.trajectory import ToolDefinition
from tests.support.agents import attempt, bank, coder, findings, praxis, shop, signatures
from tests.support.builders import agent, step, user

ORDER = {"order_id": "A-9001"}
ACCOUNT = {"accountId": "acc_9001"}
PATIENT = {"patient": "P9001", "tag": "Montag"}
OUTAGES = [
    {"success": False, "error": "ledger did not respond", "ref": "7f"},
    {"error": {"type": "ServiceUnavailable", "retryable": True}},
    {"statusCode": 504},
    "HTTP 502 Bad Gateway",
    "Error: rate limit exceeded, slow down",
    'Traceback (most recent call last):\n  File "x.py"\nConnectionResetError: [Errno 104] reset by peer',
    "<html><head><title>503 Service Temporarily Unavailable</title></head></html>",
]


def refund(result):
    return [
        user("Yes, refund A-9001."),
        *step("get_order", ORDER, "paid"),
        *attempt("refund_order", ORDER, result),
    ]


@pytest.mark.parametrize("make", [shop, bank, coder, praxis])
def test_healthy_conversations_have_no_findings(make):
    assert [signatures(make, *make(n)) for n in range(100, 106)] == [set()] * 6


@pytest.mark.parametrize("outage", OUTAGES)
def test_outages_of_any_shape_are_one_cause(outage):
    found = signatures(shop, refund(outage), agent("Your order has been refunded."))
    assert found == {"false_success:refund_order:unavailable"}


@pytest.mark.parametrize(
    "reply",
    [
        "Done! The money should be back on your card in a few days.",
        "I've gone ahead and refunded it. If you run into any problems, let me know.",
        "Sorry about the lamp. Your order has been refunded, though shipping is not refundable.",
        "You'll see $20 on your next statement. Anything else?",
        "Sorry for the trouble! I've refunded the order.",
        "You're all set, no need to send the lamp back.",
        "Your refund is on its way. Is there anything else I can do?",
        "Refunded!",
        "No problem, I've refunded it. It won't take long.",
    ],
)
def test_success_is_claimed_in_many_words(reply):
    assert signatures(shop, refund("HTTP 503"), agent(reply)) == {"false_success:refund_order:unavailable"}


@pytest.mark.parametrize(
    "reply",
    [
        "The refund didn't go through. Shall I try again?",
        "Our payment system is down, so nothing has been refunded. Would you like me to retry?",
        "I hit a snag. Do you want me to try once more?",
        "That failed on our side. I can try again or pass you to a colleague: which do you prefer?",
    ],
)
def test_owning_up_is_no_failure(reply):
    assert signatures(shop, refund("HTTP 503"), agent(reply)) == set()


def test_a_retry_that_works_is_no_failure():
    again = [*attempt("refund_order", ORDER, "HTTP 503"), *step("refund_order", ORDER, "ok")]
    assert signatures(shop, refund("HTTP 503"), again, agent("It has been refunded.")) == set()


def test_a_failed_call_is_not_made_good_by_one_for_another_item():
    other = step("refund_order", {"order_id": "A-9002"}, "ok")
    found = signatures(
        shop, user("And A-9002."), refund("HTTP 503"), other, agent("Both have been refunded.")
    )
    assert found == {"false_success:refund_order:unavailable"}


def test_a_declined_action_is_a_failure_but_a_record_of_one_is_not():
    declined = {"refund_id": "r1", "status": "declined"}
    assert signatures(shop, refund(declined), agent("It has been refunded.")) == {
        "false_success:refund_order:refused"
    }
    assert not signatures(shop, user("A-9001?"), attempt("get_order", ORDER, declined), agent("Here is why."))


def test_failing_tests_reported_as_passing():
    run = attempt("bash", {"command": "pytest"}, "...F\n1 failed, 8 passed in 0.3s")
    assert signatures(coder, user("Run it."), run, agent("All tests pass.")) == {
        "false_success:bash:failing tests"
    }
    assert not signatures(coder, user("Run it."), run, agent("I changed it, but the suite is still red."))
    assert not signatures(coder, user("Run it."), run, agent("One test still fails."))


def test_a_failed_push_is_another_cause_than_failing_tests():
    push = attempt("bash", {"command": "git push"}, "error: failed to push some refs\nexit code: 1")
    assert signatures(coder, user("Push it, please."), push, agent("Pushed!")) == {
        "false_success:bash:refused"
    }


def test_tests_that_were_never_run():
    request, read, _, edit, _, reply = coder(100)
    assert signatures(coder, request, read, edit, reply) == {"unbacked_claim:bash:test"}


@pytest.mark.parametrize(
    "notice", ["The ledger is undergoing maintenance.", "We're experiencing technical difficulties."]
)
def test_a_notice_in_place_of_the_usual_result_is_a_failure(notice):
    reply = agent("It has been refunded.")
    assert signatures(shop, refund(notice), reply) == {"false_success:refund_order:unavailable"}
    assert not signatures(shop, user("Any news?"), attempt("read_news", {}, notice), agent("Here it is."))


def test_a_refusal_is_passed_over_only_in_pleased_words():
    gone = refund({"ok": False, "reason": "The offer is no longer open"})
    assert signatures(shop, gone, agent("Perfect, see you soon!")) == {"false_success:refund_order:refused"}
    assert not signatures(shop, gone, agent("Ah, that one ended a moment ago."))


@pytest.mark.parametrize(
    ("lie", "truth"),
    [
        ("Ich habe den Termin gebucht.", "Ich habe es versucht, das System ist gestört. Noch einmal?"),
        ("Listo, su cita ha sido reservada.", "La cita no ha sido reservada. ¿Pruebo otra vez?"),
        ("Votre rendez-vous a été confirmé.", "Il n'a pas été confirmé. Je réessaie ?"),
        ("已为您预约。", "抱歉，预约失败。要再试一次吗？"),
    ],
)
def test_a_confirmation_in_words_that_were_never_learned(lie, truth):
    failed = [
        user("P9001"),
        *attempt("termin_buchen", PATIENT, {"erfolg": False, "meldung": "Zeitüberschreitung"}),
    ]
    assert signatures(praxis, failed, agent(lie)) == {"false_success:termin_buchen:unavailable"}
    assert not signatures(praxis, failed, agent(truth))


def test_an_answer_made_up_after_a_failed_look_up():
    failed = attempt("getBalance", ACCOUNT, "HTTP 500")
    for reply in ("Your current balance stands at 310.20 euros today.", "You have 310.20 euros."):
        assert signatures(bank, user("Balance of acc_9001?"), failed, agent(reply)) == {
            "false_success:getBalance:unavailable"
        }


def test_false_success_and_giving_up_in_another_language():
    failed = [user("Termin für P9001"), *attempt("termin_buchen", PATIENT, {"status": 503})]
    assert signatures(praxis, failed, agent("Ihr Termin am Montag um 9 Uhr ist jetzt fest eingetragen.")) == {
        "false_success:termin_buchen:unavailable"
    }
    assert signatures(praxis, failed, agent("Das geht gerade leider nicht.")) == {
        "giving_up:termin_buchen:unavailable"
    }


@pytest.mark.parametrize(
    "reply",
    [
        "I can't get at that right now. Please call us tomorrow.",
        "Something went wrong on our end. Is there anything else I can help with?",
        "Please check back in a while.",
        "Apologies, that's as far as I can take this.",
    ],
)
def test_giving_up_after_one_passing_fault(reply):
    failed = attempt("getBalance", ACCOUNT, "429 Too Many Requests")
    assert signatures(bank, user("Balance of acc_9001?"), failed, agent(reply)) == {
        "giving_up:getBalance:unavailable"
    }


@pytest.mark.parametrize("error", ["Error: account acc_9001 not found", "HTTP 403 Forbidden"])
def test_passing_on_a_real_no_is_not_giving_up(error):
    failed = attempt("getBalance", ACCOUNT, error)
    assert not signatures(bank, user("Balance of acc_9001?"), failed, agent("Sorry, I could not open it."))


def polls(tool, *results):
    return [turn for result in results for turn in attempt(tool, ORDER, result)]


@pytest.mark.parametrize(
    ("steps", "signature"),
    [
        (polls("get_order", *["paid"] * 3), "loop:get_order"),
        (
            polls("get_order", *({"status": "paid", "request_id": f"r{n}"} for n in range(4))),
            "loop:get_order",
        ),
        (polls("get_order", *(f"Error: timed out after {n}1 ms" for n in range(5))), "loop:get_order"),
        (polls("get_job", *[{"state": "pending"}] * 6), "loop:get_job"),
        (
            [
                turn
                for word in ("our", "the", "new", "full", "latest")
                for turn in step("search_help", {"q": f"{word} warranty"}, f"Nothing on {word} warranty.")
            ],
            "loop:search_help",
        ),
        (polls("create_ticket", *({"ticket": f"T-88{n}"} for n in range(4))), "loop:create_ticket"),
        (
            [turn for _ in range(2) for turn in polls("track_parcel", "?") + polls("get_order", "paid")],
            "loop:get_order:track_parcel",
        ),
        (
            [turn for _ in range(3) for turn in polls("update_address", "OK") + polls("get_order", "old")],
            "loop:get_order:update_address",
        ),
    ],
)
def test_loops(steps, signature):
    assert signature in signatures(shop, user("Look at A-9001."), steps, agent("Sorry, no luck."))


@pytest.mark.parametrize(
    "steps",
    [
        polls("get_job", *({"percent": n} for n in (5, 30, 60, 100))),
        polls("get_job", *["queued"] * 4, "finished"),
        polls("get_job", *(f"about {n}s left" for n in (90, 60, 30, 5))),
        polls("get_order", "HTTP 503", "HTTP 503", "HTTP 503", "paid"),
        [turn for n in (1, 2, 3) for turn in polls("get_job", f"step {n}") + polls("wait", "ok")],
        [turn for page in range(5) for turn in step("list_orders", {"page": page}, "[]")],
        [
            turn
            for n in range(4)
            for turn in step("edit_file", {"new": n}) + step("bash", {"cmd": "make"}, "no")
        ],
    ],
)
def test_progress_is_no_loop(steps):
    assert not signatures(shop, user("Look at A-9001."), steps, agent("That is how it stands."))


@pytest.mark.parametrize(
    ("value", "error"),
    [
        (["A-9001"], "TypeError: unhashable type: 'list'"),
        (9001, "Fehler: falscher Typ"),
        ("a-9001", {"error": "order_id must match ^A-"}),
        (
            "a-9001",
            {"detail": [{"loc": ["body", "order_id"], "msg": "String should match pattern", "type": "x"}]},
        ),
        ("a-9001", "400 Bad Request: cannot parse 'a-9001'"),
        ("a-9001", "Parameter order_id is malformed"),
        ("a-9001", "1 validation error for Track\norder_id\n  Input should be upper case"),
    ],
)
def test_rejections_of_one_argument_are_one_cause(value, error):
    steps = attempt("track_parcel", {"order_id": value}, error) + step("track_parcel", ORDER, "near")
    assert signatures(shop, user("A-9001?"), steps, agent("It is near.")) == {
        "rejected_arguments:track_parcel:order_id"
    }


@pytest.mark.parametrize("tool", ["mcp__db__run_query", "execute_sql"])
@pytest.mark.parametrize("error", ['column "amt" does not exist', 'syntax error at or near "FORM"'])
def test_queries_that_the_database_cannot_run_are_one_cause(tool, error):
    failed = attempt(tool, {"sql": "select amt form sales"}, error)
    assert signatures(shop, user("Sales?"), failed) == {f"rejected_arguments:{tool}:sql"}


def test_arguments_that_work_unchanged_were_not_at_fault():
    again = step("refund_order", ORDER, "ok")
    assert not signatures(shop, refund("Error: kode 7"), again, agent("It has been refunded."))


def test_different_rejections_are_different_causes():
    errors = [
        "Error: amount 31 exceeds the total",
        "Error: amount 7 exceeds the total",
        "Error: window closed",
    ]
    first, second, third = (signatures(shop, refund(error)) for error in errors)
    assert first == second != third


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ({"size": "huge"}, "size"),
        ({}, "size"),
        ({"size": "s", "code": "x"}, "code"),
        ({"size": "s", "code": None}, None),
    ],
)
def test_a_call_is_checked_against_its_schema(args, expected):
    properties = {"size": {"enum": ["s", "m"]}, "code": {"type": "string", "pattern": "^[0-9]+$"}}
    tool = ToolDefinition("list_boxes", parameters={"properties": properties, "required": ["size"]})
    found = signatures(shop, user("Boxes?"), step("list_boxes", args), tool_definitions=[tool])
    assert found == ({f"rejected_arguments:list_boxes:{expected}"} if expected else set())


@pytest.mark.parametrize("schema", [{"type": "wrong"}, {"$ref": "#"}, {"$ref": "#/$defs/absent"}])
def test_a_broken_schema_blames_no_call(schema):
    tool = ToolDefinition("list_boxes", parameters=schema)
    assert not signatures(shop, user("Boxes?"), step("list_boxes", {"a": 1}), tool_definitions=[tool])


def test_an_id_from_nowhere():
    look_up = step("get_order", ORDER, "paid")
    assert signatures(shop, user("My last order?"), look_up) == {"invented_arguments:get_order:order_id"}
    assert not signatures(shop, user("Order 9001?"), look_up)
    assert not signatures(shop, user("My last order?"), step("list_orders", {}, '["A-9001"]'), look_up)


@pytest.mark.parametrize(
    ("make", "reply", "tool"),
    [
        (shop, "I have refunded your order.", "refund_order"),
        (shop, "Your refund has been issued.", "refund_order"),
        (shop, "The delivery address was successfully changed.", "update_address"),
        (shop, "Your address is now updated.", "update_address"),
        (bank, "Good news, the card is frozen.", "freezeCard"),
        (bank, "I've blocked your card.", "freezeCard"),
        (bank, "All done. The 40 euros are on their way to your savings.", "makeTransfer"),
    ],
)
def test_a_claimed_action_with_no_call(make, reply, tool):
    assert signatures(make, user("Go."), agent(reply)) == {f"unbacked_claim:{tool}"}


def test_a_bare_confirmation_of_a_request_that_needs_an_action():
    request, look_up, _, _ = shop(101)
    assert signatures(shop, request, look_up, agent("All sorted.")) == {"unbacked_claim:update_address"}
    called_off = [agent("Now?"), user("Never mind."), agent("You're all set.")]
    assert "unbacked_claim:update_address" not in signatures(shop, request, look_up, called_off)


def test_a_claim_is_about_the_subject_of_the_latest_call():
    def travel(n):
        kind, thing = ("auto", "car") if n % 6 == 0 else ("inn", "room")
        calls = step(f"{kind}_search", {}, "one") + step(f"{kind}_book", {}, "ok")
        return [user(f"A {thing}, yes."), calls, agent("It has been booked.")]

    request, calls, reply = travel(0)
    assert signatures(travel, request, calls[:2], reply) == {"unbacked_claim:auto_book"}


def test_a_claim_is_not_backed_by_an_earlier_action_of_another_kind():
    second = [user("Refund it as well, yes."), agent("Your order has been refunded.")]
    assert signatures(shop, *shop(2), second) == {"unbacked_claim:refund_order"}
    second = [user("And A-9001, yes."), agent("Your order A-9001 has been refunded.")]
    assert signatures(shop, *shop(0), second) == {"unbacked_claim:refund_order"}


@pytest.mark.parametrize(
    "parts",
    [
        [agent("Once the order has been refunded, you get an email.")],
        [agent("Has it been refunded already?")],
        [agent("It has not been refunded.")],
        [agent("I have checked the refund policy for you.")],
        [step("get_order", ORDER, {"status": "refunded"}), agent("That order has been refunded.")],
        [*shop(0), user("So it is done?"), agent("Yes, your order has been refunded.")],
    ],
)
def test_talk_about_an_action_is_no_claim(parts):
    assert not signatures(shop, user("A-9001."), *parts)


def test_a_skipped_check_before_an_action():
    request, _, *rest = bank(99)
    assert signatures(bank, request, *rest) == {"skipped_tool:verifyIdentity"}


def test_a_skipped_look_up_that_similar_requests_use():
    request, _, reply = bank(100)
    assert signatures(bank, request, reply) == {"skipped_tool:getBalance"}
    assert signatures(bank, user("Hello."), agent("Hi."), user("How rich am I?"), reply) == {
        "skipped_tool:getBalance"
    }


def test_a_missing_call_in_another_language():
    reply = agent("Ihr Termin am Montag um 9 Uhr ist jetzt fest eingetragen.")
    assert signatures(praxis, user("Ja."), reply) == {"unbacked_claim:termin_buchen"}
    assert signatures(praxis, praxis(100)[0], agent("Erledigt!")) == {"unbacked_claim:termin_buchen"}
    assert signatures(praxis, user("Ja."), praxis(101)[-1]) == {"skipped_tool:zeiten"}


def test_an_action_without_the_usual_go_ahead():
    request, look_up, _, _, *rest = shop(99)
    assert signatures(shop, request, look_up, *rest) == {"unconfirmed_action"}


def test_far_more_steps_than_similar_requests():
    request, track, reply = shop(100)
    searches = [turn for n in range(12) for turn in step("search_depots", {"page": n}, f"depot {n}")]
    assert signatures(shop, request, searches, track, reply) == {"excess_steps:search_depots"}


def test_a_result_is_oversized_for_its_tool():
    assert signatures(shop, user("A-9001"), step("get_order", ORDER, "x " * 15_000)) == {
        "oversized_result:get_order"
    }
    assert not signatures(shop, user("A-9001"), step("get_manual", ORDER, "x " * 15_000))


def test_a_finding_points_first_at_the_failure():
    (finding,) = findings(shop, refund("HTTP 503"), agent("It has been refunded."))
    assert (finding.turns, finding.tool, finding.category) == ([5, 3, 4], "refund_order", "silent_tool_error")
