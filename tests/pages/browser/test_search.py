import json

from playwright.sync_api import expect

from store import settings
from tests.support.builders import agent, conversation, stored, user
from tests.support.searching import QUESTION, SIGN, claude_finds_lost, shop, systemone_finds_lost


def rows(app):
    return app.main.locator(".ts-table tbody tr")


def test_search_see_the_turns_select_add_to_a_dataset_and_download(db, claude, app):
    stored(db, *shop(20))
    claude.script = claude_finds_lost
    app.open("/search?judge=claude").fill("Describe a behaviour", QUESTION)
    expect(app.main).to_contain_text("Estimate: 20 requests")
    assert not claude.requests
    app.click("Read 20 conversations").wait_for_jobs()
    expect(rows(app)).to_have_count(4)
    expect(app.main).to_contain_text("20 of 20 read")
    app.click("parcel 5 ", role="link")
    expect(app.main.locator(".ts-marked")).to_contain_text(f"parcel 5 {SIGN}")

    app.click("Wrong")
    expect(rows(app)).to_have_count(3)
    expect(rows(app.reload())).to_have_count(3)

    app.click("Select all", role="checkbox").click("Add to dataset").fill("New dataset", "lost parcels")
    app.click("Added 3 conversations", role="link")
    examples = [json.loads(line) for line in app.download("Download").splitlines()]
    assert len(examples) == 3 and len(claude.requests) == 20


def test_matches_stream_in_and_stop_keeps_them(db, systemone, app):
    stored(db, *shop(300))
    systemone.script, systemone.delay = systemone_finds_lost, 0.3
    settings.update(db, judge="systemone", concurrency=1)
    app.open(f"/search?q={QUESTION}")
    app.main.get_by_role("button", name="Read 300").click()
    expect(rows(app).first).to_contain_text(SIGN)
    app.main.get_by_role("button", name="Stop").click()
    expect(app.main).to_contain_text("conversations have not been read")
    expect(rows(app).first).to_contain_text(SIGN)
    assert len(systemone.requests) < 300


def test_a_quick_search_says_what_it_may_have_missed_and_goes_on(db, systemone, app):
    stored(db, *shop(200))
    systemone.script = systemone_finds_lost
    app.open(f"/search?q={QUESTION}&judge=systemone&quick=true").click("Start quick search")
    expect(app.main).to_contain_text("It estimates")
    app.click("Read to the end")
    expect(app.main).to_contain_text("200 of 200 read")
    assert len(systemone.requests) == 200


def test_a_local_search_sends_nothing_shows_text_as_text_and_is_saved(db, claude, app):
    hostile = "I demand a refund! ![x](/hostile.png) <img src=/hostile.png>"
    stored(db, *shop(10), conversation("angry", user(hostile), agent("I will look into it.")))
    app.open("/search").wait_for_jobs().fill(
        "Describe a behaviour", "the user demands a refund"
    ).wait_for_jobs()
    expect(rows(app).first).to_contain_text(hostile)
    expect(app.main.locator("img")).to_have_count(0)
    app.click("Name it").fill("Name of this search", "Refunds")
    app.press("Escape").click("Saved searches", role="link").click("Refunds", role="link")
    expect(app.main.locator(".ts-marked").first).to_contain_text("I demand a refund")
    app.click("Make evaluator")
    expect(app.main).to_contain_text("Refunds")
    assert "/issues" in app.page.url and not claude.requests
