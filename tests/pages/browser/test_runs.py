from playwright.sync_api import expect

from store import settings
from tests.support.helpdesk import Helpdesk
from tests.support.run_scripts import script


def test_a_hosted_run_asks_first_and_shows_its_cost_and_prompts(db, claude, app):
    Helpdesk(db).add_loops(20)
    settings.update(db, judge="claude")
    claude.script = script()
    app.open("/runs")
    expect(app.main).to_contain_text("new or changed: 20 conversations")
    app.click("Run analysis")
    expect(app.page.get_by_role("dialog")).to_contain_text("The cap is $5.00")
    assert not claude.requests

    app.click("Start the run").reload().wait_for_jobs()
    app.click("Issues: 1 new", role="link")
    expect(app.main).to_contain_text("#1 Confirmed")
    app.main.get_by_text("1. Screen").click()
    expect(app.main).to_contain_text("Screen these 20 conversations.")

    app.open("/runs?id=99")
    expect(app.main).to_contain_text("There is no run 99")
