import json
from datetime import datetime, timedelta

from playwright.sync_api import expect

from store import datasets, evidence, issues, queues
from store.records.trajectory import Feedback
from tests.support.builders import agent, conversation, step, stored, user

START = datetime(2026, 3, 1)


def orders(db, count):
    return stored(
        db,
        *(
            conversation(
                f"chat-{number}",
                user(f"Where is order {number}?"),
                step("lookup" if number % 2 else "track", {"order": number}, "lost", failed=number % 10 == 0),
                agent("It is on its way."),
                started_at=START + timedelta(hours=number),
                metadata={"region": "east" if number < 7 else "west"},
                feedback=[Feedback("rating", number % 2)] if number < 6 else [],
            )
            for number in range(count)
        ),
    )


def rows(app):
    return app.main.locator("tbody tr")


def turn(app, position):
    return app.main.locator(f'[data-turn="{position}"]')


def test_filters_order_and_page_live_in_the_url(db, app):
    orders(db, 60)
    app.open("/traces")
    expect(rows(app)).to_have_count(50)
    expect(rows(app).first).to_contain_text("order 59?")
    app.click("Page 2", role="link").reload()
    expect(rows(app)).to_have_count(10)

    app.choose("Errors", "With errors").choose("Sort", "Oldest first")
    assert app.query == {"project": "default", "error": "true", "sort": "oldest"}
    app.click("More filters").choose("Metadata", "region=west").reload()
    expect(rows(app)).to_have_count(5)
    expect(rows(app).first).to_contain_text("order 10?")

    app.click("order 20?", role="link").click("Traces", role="link", within=app.main)
    expect(rows(app)).to_have_count(5)
    app.click("Clear filters", role="link").fill("Contains text", "nowhere")
    expect(app.main).to_contain_text("No conversations match")
    app.page.go_back()
    expect(rows(app)).to_have_count(50)
    expect(app.page.get_by_role("textbox", name="Contains text")).to_have_value("")

    app.open(
        "/traces?since=soon&min_turns=-4&page=99&sort=best&until=0001-01-01T00:00%2B05:00&keys=" + "9" * 30
    )
    expect(rows(app)).to_have_count(10)


def test_a_selection_goes_to_a_dataset_a_queue_and_an_issue(db, app):
    saved = orders(db, 60)
    app.open("/traces")
    ticks = app.page.get_by_label("Select row")
    ticks.nth(0).click()
    ticks.nth(2).click(modifiers=["Shift"])
    expect(app.main).to_contain_text("3 selected")
    app.settle().click("Add to dataset").fill("New dataset", "late orders")
    expect(app.main).to_contain_text("Added 3 conversations to late orders")
    assert sorted(datasets.keys(db, "late orders")) == [one.key for one in saved[-3:]]

    app.page.get_by_text("Select all 60").click()
    app.settle().click("Add to queue").fill("New queue", "everything")
    assert len(queues.verdicts(db, "everything")) == 60

    app.open("/traces?id=chat-10&turn=2").click("Add to issue").fill("Issue name", "Lost parcels")
    [issue] = issues.list_issues(db)
    expect(app.main).to_contain_text("Evidence of")
    app.open("/traces?id=chat-20").click("Add to issue").click("Existing issue", role="radio")
    app.page.get_by_role("button", name="Add", exact=True).click()
    expect(app.main).to_contain_text(f"Added 1 conversation to issue #{issue.id}")
    found = {one.trajectory: one.turns for one in evidence.of_issue(db, issue.id)}
    assert found == {saved[10].key: [2], saved[20].key: []}


def test_the_viewer_folds_formats_marks_and_nests(db, app):
    delegation = step("delegate", {"task": "check stock"}, "done")
    inner = step("stock", {"sku": 7}, {"left": 0, "note": "none"})
    for one in inner:
        one.agent, one.parent_call_id = "stock agent", delegation[1].call_id
    failure = step("reserve", {}, "Timed out", failed=True, latency_ms=9000)
    stored(
        db,
        conversation("one", user("أين طلبي؟"), delegation[0], inner, delegation[1], failure, agent("Sorry.")),
    )
    app.open("/traces?id=one")

    result = turn(app, 3).locator(".ts-code")
    expect(result).to_be_hidden()
    turn(app, 3).locator("summary").click()
    assert result.inner_text() == json.dumps({"left": 0, "note": "none"}, indent=2)
    expect(turn(app, 3)).to_contain_text("stock agent")
    assert turn(app, 3).bounding_box()["x"] > turn(app, 4).bounding_box()["x"]
    expect(turn(app, 6)).to_contain_text("Error")
    expect(turn(app, 6).locator(".ts-code")).to_be_visible()
    gap_at_right = (
        turn(app, 0)
        .locator(".ts-text")
        .evaluate(
            """text => { const words = new Range(); words.selectNodeContents(text);
                     return text.getBoundingClientRect().right - words.getBoundingClientRect().right; }"""
        )
    )
    assert gap_at_right < 2

    bar = app.main.locator(".js-plotly-plot .point path").nth(6)
    bar.scroll_into_view_if_needed()
    bar.click(force=True)
    expect(app.main.locator(".ts-focus")).to_have_attribute("data-turn", "6")
    app.click("#7", role="link").reload()
    expect(app.main.locator(".ts-focus")).to_have_attribute("data-turn", "7")
    expect(turn(app, 7)).to_be_in_viewport()


def test_a_huge_conversation_is_drawn_a_little_at_a_time(db, app):
    chatter = [
        agent("A Needle here" if number in (77, 4321) else f"Line {number}") for number in range(2, 5000)
    ]
    stored(db, conversation("huge", user("Go"), agent("hay " * 1_000_000 + "the very end"), chatter))
    app.open("/traces?id=huge")
    expect(app.main.locator(".ts-turn")).to_have_count(40)
    assert len(app.main.inner_html()) < 300_000

    app.fill("Find in this conversation", "needle")
    expect(app.main).to_contain_text("1 of 2 matches")
    app.page.get_by_role("button", name="Next match").click()
    expect(turn(app, 4321).locator("mark")).to_have_text("Needle")
    expect(turn(app, 4321)).to_be_in_viewport()

    app.fill("Find in this conversation", "very end").click("Show the whole turn", role="link")
    expect(app.main.locator("mark")).to_have_text("very end")
    assert len(app.download("Download")) == 4_000_012

    app.open("/traces?trace=999")
    expect(app.main).to_contain_text("This conversation is not here")
