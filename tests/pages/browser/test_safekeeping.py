from datetime import datetime

from playwright.sync_api import expect

from engine.runtime.projects import open_project
from store import trajectories
from store.clock import now
from tests.support.builders import conversation, stored, user

PAGE = "/settings?tab=data"


def ids(db):
    return [summary.id for summary in trajectories.summaries(db)]


def test_back_up_delete_by_age_and_restore(db, app, tmp_path):
    old = conversation("old", user("An old question"), started_at=datetime(2020, 1, 1))
    stored(db, old, conversation("new", user("A new question"), started_at=now()))
    app.open(PAGE)
    (backup := tmp_path / "backup.zip").write_bytes(app.download("Download a backup"))
    age = app.page.get_by_role("spinbutton", name="Older than")
    age.fill("30")
    age.press("Enter")
    expect(app.main).to_contain_text("An old question")
    app.settle().click("Delete…")
    assert ids(db) == ["old", "new"]
    app.click("Delete 1 conversation")
    expect(app.main).to_contain_text("Deleted 1 conversation")
    assert ids(db) == ["new"]

    app.upload(backup).fill("Restore as project", "default").click("Restore")
    expect(app.main).to_contain_text("There is already a project")
    app.fill("Restore as project", "earlier").click("Restore")
    expect(app.main).to_contain_text("Restored 2 conversations")
    assert (ids(db), ids(open_project("earlier"))) == (["new"], ["old", "new"])


def test_ticked_conversations_are_deleted_from_the_list(db, app):
    stored(db, conversation("only", user("Forget me")))
    app.open("/traces").click("Select row", role="checkbox").click("Delete…").click("Delete 1 conversation")
    expect(app.main).to_contain_text("No conversations yet")
    assert ids(db) == []
