from playwright.sync_api import expect

from engine.queues.queues import add_to_queue
from store import queues, trajectories
from tests.support.shop import looping_issue


def test_a_queue_is_reviewed_by_keyboard(db, app):
    looping_issue(db)
    add_to_queue(db, "Parcels", [1, 2, 5])
    app.open("/queues").click("Parcels", role="link")
    expect(app.main).to_contain_text("0 of 3 reviewed")

    app.press("n").page.keyboard.type("bugging out")  # b, u and g are verdicts outside the note
    app.press("Enter").press("b")
    expect(app.main).to_contain_text("1 of 3 reviewed")
    assert app.query["item"] == "2"
    app.press("j").press("g").reload()
    assert app.query["item"] == "2"
    app.press("k")
    expect(app.main.get_by_role("textbox", name="Note")).to_have_value("bugging out")
    app.press("j").press("u")
    expect(app.main).to_contain_text("All reviewed")

    assert queues.verdicts(db, "Parcels") == {1: "bad", 2: "unsure", 5: "good"}
    assert [(f.score, f.comment) for f in trajectories.get(db, 1).feedback] == [(0, "bugging out")]
