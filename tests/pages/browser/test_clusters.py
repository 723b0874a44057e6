import pytest
from playwright.sync_api import expect

from engine.clusters.update import update_clusters
from engine.runtime.jobs import Progress
from store import clusters, evidence, issues, trajectories
from tests.support.builders import stored
from tests.support.helpdesk import town_hall


@pytest.fixture
def town(db):
    stored(db, *town_hall(["library", "parking", "rubbish"], 30))


def test_from_a_cluster_to_a_conversation_to_a_new_issue(db, app, town):
    app.open("/clusters").wait_for_jobs()
    expect(app.main.get_by_role("row").nth(1)).to_contain_text("arking")  # the worst one is first
    app.click("parking", role="link", within=app.main)
    app.reload()
    expect(app.main).to_contain_text("30 conversations, 33% failing")

    app.click("Hello!", role="link", within=app.main)
    expect(app.main).to_contain_text("call_office")
    app.click("Add to issue")
    app.fill("Issue name", "The permit office never answers", enter=False)
    app.click("Create issue")

    (issue,) = issues.list_issues(db)
    (flagged,) = trajectories.ids(db, evidence.trajectories_of(db, issue.id)).values()
    assert (issue.name, flagged.split("-")[0]) == ("The permit office never answers", "parking")


def test_the_lasso_the_treemap_and_the_flow_chart(db, app, town):
    update_clusters(db, Progress())
    app.open("/clusters")
    box = app.main.locator(".nsewdrag").bounding_box()
    left, top, right, bottom = box["x"] + 3, box["y"] + 3, box["x"] + box["width"], box["y"] + box["height"]
    app.page.mouse.move(left, top)
    app.page.mouse.down()
    for corner in ((right, top), (right, bottom), (left, bottom)):
        app.page.mouse.move(*corner, steps=8)
    app.page.mouse.up()
    expect(app.main).to_contain_text("All 90 conversations")

    for colouring in ("failure", "feedback", "issue"):
        app.open(f"/clusters?colour={colouring}")
        expect(app.main.locator(".scatterlayer .point")).to_have_count(90)

    app.open("/clusters?view=treemap&colour=failure")
    app.main.locator(".treemap .slice").last.click()
    expect(app.main).to_contain_text("All clusters")
    assert int(app.query["cluster"]) in [cluster.id for cluster in clusters.list_clusters(db)]

    app.open("/clusters").click("Tool flow", role="radio").reload()
    assert app.query["view"] == "flow"
    expect(app.main).to_contain_text("After identify, 100% of the 10 that go on to “call_office” fail")
