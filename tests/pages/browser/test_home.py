from datetime import datetime, timedelta

from playwright.sync_api import expect

from engine.issues import triage
from store import issues, overview, trajectories
from tests.support.builders import agent, conversation, step, stored, user


def looping(db, numbers):
    stored(
        db,
        *(
            conversation(
                f"chat-{number}",
                user("Where is my parcel?"),
                *[step("track", {"parcel": number}, "Error: no answer", failed=True) for _ in range(5)],
                agent("I could not find it."),
                started_at=datetime(2026, 3, 1) + timedelta(days=number),
            )
            for number in numbers
        ),
    )


def test_a_new_project_is_led_from_import_to_triage(db, app):
    app.open()
    expect(app.main.get_by_role("link", name="Import traces")).to_be_visible()
    expect(app.main.get_by_role("button", name="Run analysis")).to_be_disabled()

    looping(db, range(8))
    app.reload().fill("What does your agent do?", "Tracks parcels.", enter=False)
    app.click("Run analysis").wait_for_jobs()
    assert "Tracks parcels." in str(overview.document(db, overview.latest_number(db)))
    found = issues.list_issues(db)
    expect(app.main).to_contain_text(f"{len(found)} new since the last run")
    expect(app.main.get_by_role("link", name="Triage issues")).to_be_visible()

    triage.close(db, [issue.id for issue in found], "done")
    expect(app.reload().main).to_contain_text("Nothing is waiting for you")
    looping(db, [8, 9])
    expect(app.reload().main).to_contain_text("2 conversations to analyse")

    bar = app.main.locator(".st-key-home-volume .point path").nth(3)
    bar.scroll_into_view_if_needed()
    bar.click(force=True)
    expect(app.main.locator("tbody tr")).to_contain_text(["chat-3"])
    assert app.query == {"project": "default", "since": "2026-03-04", "until": "2026-03-05"}


def test_the_sample_loads_into_a_project_of_its_own(db, app):
    app.open().click("Try the sample")
    expect(app.page).to_have_url(f"{app.server.url}/?project=demo")
    expect(app.wait_for_jobs().main.get_by_role("link", name="Triage issues")).to_be_visible()
    assert trajectories.count(db) == 0
