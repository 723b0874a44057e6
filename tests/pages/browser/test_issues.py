import json
from datetime import timedelta

from playwright.sync_api import expect

from engine.issues import triage
from engine.overview.document import read
from store import actions, issues
from store.clock import now
from tests.support.board import chats, held, raised, run_board, status, suspect


def rows(app):
    return app.main.locator(".st-key-board tbody tr").filter(visible=True)


def test_triage_ten_issues_by_keyboard_and_undo_one(db, app):
    for number in range(12):
        suspect(db, chats(db, 13 - number), f"tool_{number + 1}")
    run_board(db)
    app.open("/issues")
    app.page.keyboard.type("dni" + "j" + "tbackend\n" + "ddxjxn" + "kk" + "iid")  # with no wait for a redraw
    expect(app.main.get_by_role("status")).to_contain_text("Closed #10 as done")
    app.settle()
    assert {issue.id: issue.close_reason for issue in issues.by_id(db).values()} == {
        **dict.fromkeys([1, 5, 6, 10], "done"),
        **dict.fromkeys([2, 7, 8], "not-important"),
        **dict.fromkeys([3, 4, 9], "incorrect"),
        **dict.fromkeys([11, 12]),
    }
    assert issues.get(db, 5).tags == ["backend"]
    expect(rows(app)).to_have_count(2)
    app.press("u")
    expect(rows(app)).to_have_count(3)
    assert status(db, 10) == "open"


def test_a_redraw_does_not_turn_a_half_typed_tag_into_keys(db, app):
    first, second = raised(db, "a")[0], raised(db, "b")[0]
    app.open("/issues").page.keyboard.type("tnew\n" + "j" + "tback")
    expect(app.main.get_by_role("status")).to_contain_text("Tagged #1")
    app.settle().page.keyboard.type("end\n")
    expect(app.main.get_by_role("status")).to_contain_text("#2")
    assert [(i.status, i.tags) for i in issues.get_many(db, [first, second])] == [
        ("open", ["new"]),
        ("open", ["backend"]),
    ]


def write_loops(path, name, tools):
    def looping(tool, number):
        messages = [{"role": "user", "content": f"Is number {number} ready?"}]
        for attempt in range(6):
            call = {"id": f"c{attempt}", "type": "function", "function": {"name": tool, "arguments": "{}"}}
            messages += [
                {"role": "assistant", "content": None, "tool_calls": [call]},
                {"role": "tool", "tool_call_id": f"c{attempt}", "content": '{"items": []}'},
            ]
        messages.append({"role": "assistant", "content": "There is nothing on file for that."})
        when = (now() - timedelta(days=number)).isoformat()
        return {"id": f"{name}-{tool}-{number}", "timestamp": when, "messages": messages}

    file = path / f"{name}.jsonl"
    file.write_text(
        "".join(json.dumps(looping(tool, number)) + "\n" for tool in tools for number in range(4))
    )
    return file


def test_merge_two_import_more_run_and_the_evidence_joins_the_survivor(db, app, tracesift, tmp_path):
    tracesift("import", write_loops(tmp_path, "first", ["find_parcel", "find_invoice"]))
    app.open("/issues").click("Run analysis").wait_for_jobs()
    expect(rows(app)).to_have_count(2)
    app.click("Select all", role="checkbox").click("Merge")
    app.click("Merge", within=app.page.get_by_role("dialog"))
    expect(app.main.get_by_role("status")).to_contain_text("they have one cause")
    (merged,) = [issue for issue in issues.by_id(db).values() if issue.merged_into]
    tracesift("import", write_loops(tmp_path, "second", [merged.causes[0].tool]))
    app.click("Run analysis").wait_for_jobs()
    expect(rows(app)).to_have_count(1)
    expect(rows(app).get_by_role("cell", name="12", exact=True)).to_be_visible()
    app.press("Enter")
    assert app.query["id"] == str(merged.merged_into)
    expect(app.main).to_contain_text("12 conversations")


def test_close_an_issue_and_see_it_in_the_overview(db, app):
    raised(db)
    app.open("/issues").click("Trouble with get_status", role="link")
    expect(app.main.locator(".ts-card")).to_have_count(3)
    app.click("Incorrect")
    expect(app.main.get_by_role("status")).to_contain_text("learned: Do not report the pattern of #1")
    app.go("Agent Overview")
    expect(app.main).to_contain_text("it is not a failure. Because #1 was closed as incorrect")


def test_every_action_of_the_issue_page(db, app):
    issue_id, keys = raised(db, count=4)
    raised(db, "other")
    chats(db, 1)
    app.open("/issues?id=1").press("e").fill("Name", "Polls too often")
    expect(app.main.get_by_role("heading", level=1)).to_have_text("Polls too often")
    for name, value in (("severity", "high"), ("category", "wrong_tool"), ("status", "fixing")):
        app.main.get_by_label(f"Set {name}").select_option(value)
    app.page.keyboard.type("tlater\n")
    app.click("Remove the tag later").click("Remove", within=app.main.locator(".ts-card").first)
    expect(app.main).to_contain_text("1 counter-example")
    app.main.locator(".ts-card input").first.check()
    app.click("Split off selected").fill("Name of the new issue", "A different cause")
    expect(app.main.get_by_role("status")).to_contain_text("Split 1 conversation")
    assert (held(db, issue_id), held(db, 3)) == (set(keys[:2]), {keys[2]})
    app.click("Compare", role="link")
    expect(app.main.locator(".st-key-healthy")).to_contain_text("It calls get_status")
    app.click("Activity", role="radio").fill("Comment", "Seen in staging too", enter=False).click("Comment")
    app.click("Undo", within=app.main.locator(".ts-entry", has_text="high severity"))
    issue = issues.get(db, issue_id)
    assert (issue.severity, issue.category, issue.status, issue.tags) == (
        "medium",
        "wrong_tool",
        "fixing",
        [],
    )
    app.click("Markdown")
    assert b"Seen in staging too" in app.download("Download")
    app.press("Escape").press("k")
    assert app.query["id"] == "2"


def test_filters_live_in_the_url_and_duplicates_merge_with_a_click(db, app):
    first, keys = raised(db, "alpha", count=4)
    suspect(db, keys[:3], "alpha", "failed_error_recovery", "gave_up")
    run_board(db)
    triage.close(db, [raised(db, "beta")[0]], "done")
    app.open("/issues").click("Closed", role="radio").reload()
    expect(rows(app)).to_contain_text(["Closed as done"])
    app.open("/issues?category=failed_error_recovery")
    expect(rows(app)).to_contain_text(["#2"])
    app.click("Merge into #1")
    expect(app.main).to_contain_text("No issues match")
    assert actions.last_batch(db)[0].target == first


def test_trace_text_is_shown_literally(db, app):
    hostile = '![x](/x.png) <img src="/y.png"> **bold** <button data-verb="undo">'
    suspect(db, chats(db, 2, request=hostile), reason=hostile, turns=[0])
    run_board(db, name=hostile, description=hostile, proposed_actions=[hostile])
    triage.tag(db, [1], "<img src=/z.png>")
    assert hostile not in read(db).markdown
    for path in ("/issues", "/issues?id=1", "/overview", "/overview?tab=preferences"):
        app.open(path)
        expect(app.main).to_contain_text(hostile)
        expect(app.main.locator("img, strong")).to_have_count(0)


def test_empty_states_say_what_to_do(db, app):
    expect(app.open("/issues").main).to_contain_text("Import your agent's traces")
    chats(db, 1)
    expect(app.reload().main).to_contain_text("No issues yet")
    expect(app.open("/issues?id=7").main).to_contain_text("There is no issue #7")
