import json

from playwright.sync_api import expect

from tests.support.shop import chat, export_file, looping_issue


def test_create_edit_download_and_check(db, app, tmp_path):
    looping_issue(db)
    app.open("/datasets")
    expect(app.main).to_contain_text("No datasets yet")
    app.click("New dataset").fill("Name", "![x](/image.png)")
    expect(app.main.get_by_role("heading", name="![x](/image.png)")).to_be_visible()
    expect(app.main).to_contain_text("4 examples")

    app.click("Check a new version", role="radio")
    app.upload(export_file(tmp_path / "v2.jsonl", chat("loop-0", loops=True), chat("loop-1", loops=False)))
    app.click("Grade")
    for mark in ("2 fail", "2 pass", "4 missing"):
        expect(app.main).to_contain_text(mark)

    app.click("Examples", role="radio").click("Where is parcel loop-3", role="link").click("Edit")
    app.fill("New assertion", "The agent must apologise.", enter=False).click("Save")
    expect(app.main).to_contain_text("the_agent_must_apologise")

    masked = app.download("Download").decode()
    assert [json.loads(line)["id"] for line in masked.splitlines()] == [
        "loop-3",
        "loop-2",
        "loop-1",
        "loop-0",
    ]
    assert "must apologise" in masked
    assert "jo.doe@mail.org" not in masked
    app.click("CSV", role="radio").main.get_by_text("Mask personal data").click()
    plain = app.settle().download("Download").decode()
    assert plain.startswith('"id","request"')
    assert "jo.doe@mail.org" in plain
