from playwright.sync_api import expect

from engine.issues import triage
from engine.overview.document import add_items, read
from engine.overview.preferences import list_preferences
from tests.support.board import raised, run_board


def test_an_edit_outlives_a_run_another_tab_and_a_visit_elsewhere(db, app):
    raised(db)
    app.open("/overview?tab=edit").fill(
        "Agent Overview", read(db).markdown + "\nWe ship on Fridays.", enter=False
    )
    raised(db, "refund")
    add_items(db, "watch", ["The user swears"])
    app.go("Issues").go("Agent Overview").click("Edit", role="radio")
    expect(app.main).to_contain_text("has changed since you began")
    app.click("Save")
    for text in ("We ship on Fridays.", "Trouble with refund", "The user swears"):
        expect(app.main.locator(".ts-document")).to_contain_text(text)
    assert app.download("Download").decode() == read(db).markdown


def test_saving_straight_from_the_text_box_then_restoring(db, app):
    raised(db)
    app.open("/overview?tab=edit")
    app.main.get_by_role("textbox").press("Control+End")
    app.page.keyboard.type("A late thought")
    app.click("Save").click("Revisions", role="radio")
    expect(app.main.locator(".ts-diff .ts-green")).to_have_text("+A late thought")
    app.click("Updated by a run", role="link").click("Restore")
    expect(app.main.locator(".ts-diff .ts-red")).to_have_text("-A late thought")


def test_an_expected_line_shows_what_it_suppressed_and_a_preference_switches_off(db, app):
    raised(db)
    triage.close(db, [raised(db, "refund")[0]], "incorrect")
    app.open("/overview").fill("Add to Expected", "Repeated calls to get_status are normal polling")
    run_board(db)
    app.reload().click("Suppressed in 3 conversations", role="link")
    expect(app.main.locator(".ts-entry", has_text="get_status")).to_have_count(3)
    app.click("Preferences", role="radio")
    expect(app.main).to_contain_text("The last run suppressed findings in 3 conversations")
    app.main.locator("[class*='st-key-preference-'] label").click()
    app.settle()
    assert not list_preferences(db)[0].on
