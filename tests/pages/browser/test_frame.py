from playwright.sync_api import expect

from engine.runtime.projects import open_project, project_names
from pages.frame.screens import SCREENS
from tests.support.builders import conversation, stored, user


def test_every_page_opens_on_a_fresh_server_with_an_empty_project(app):
    open_project("second", create=True)
    for path, screen in reversed(SCREENS.items()):
        app.open(f"/{path}?project=second")
        expect(app.main.get_by_role("heading", level=1)).to_be_visible()
        expect(app.sidebar.locator('[aria-current="page"]')).to_have_text(screen.title)
        expect(app.main.get_by_test_id("stAlertContentError")).to_have_count(0)
        assert app.query["project"] == "second"


def test_projects_are_created_switched_and_deleted(db, app):
    stored(db, conversation("one", user("Only in the first project")))
    app.open("/traces").click("default").fill("New project", "no/slashes")
    expect(app.page.get_by_role("alert")).to_contain_text("cannot name a project")
    app.fill("New project", "Second try").go("Traces")
    expect(app.main).to_contain_text("No conversations yet")
    assert app.query == {"project": "Second try"}

    app.click("Second try").click("default", role="link")
    expect(app.main).to_contain_text("Only in the first project")
    expect(app.page.get_by_role("textbox", name="New project")).to_be_hidden()

    app.open("/?project=Second+try").click("Second try")
    app.page.get_by_text("Delete this project").click()
    app.click("Delete for good")
    assert project_names() == ["default"]
    assert app.query == {"project": "default"}

    app.open("/traces?project=Second+try")
    expect(app.main).to_contain_text("There is no project named 'Second try'")


def test_work_goes_on_across_pages_and_reloads_and_can_be_cancelled(db, app):
    stored(db, conversation("one", user("Hello")))
    job = app.sidebar.locator(".st-key-sidebar-job-run")
    with db.exclusive("run"):  # so that the app's run has to wait
        app.open().click("Run analysis").go("Traces").reload()
        expect(job).to_contain_text("Run")
        app.click("Cancel", within=job).wait_for_jobs()
    expect(app.go("Home").main).to_contain_text("Stopped")


def test_a_dialog_stays_open_when_a_job_ends(db, app):
    stored(db, conversation("one", user("Hello")))
    with db.exclusive("run"):
        app.open().click("Run analysis").go("Traces")
        app.page.get_by_label("Select row").click()
        app.click("Delete…")
    app.wait_for_jobs()
    expect(app.page.get_by_role("dialog")).to_contain_text("This removes 1 conversation")
    app.click("Delete 1 conversation")
    expect(app.main).to_contain_text("No conversations yet")


def test_errors_are_shown_without_a_traceback(db, app):
    stored(db, conversation("one", user("Hello")))
    app.open("/traces?id=two")
    expect(app.main.get_by_role("alert")).to_contain_text("There is no conversation with the id 'two'.")

    app.open().fill("What does your agent do?", "Greets people.", enter=False)
    db.execute("ALTER TABLE counters RENAME TO elsewhere")
    db.execute("ALTER TABLE feedback RENAME TO gone")
    app.page.get_by_role("button", name="Save answers").click()
    expect(app.main.get_by_role("alert").first).to_contain_text("unexpected CatalogException")
    expect(app.sidebar.get_by_role("link", name="Traces")).to_be_visible()
    assert "Traceback" not in app.page.content()
    assert "Traceback" in app.server.log()
    app.page.goto("about:blank")


def test_the_theme_follows_the_system_from_any_folder(app):
    surface = app.page.get_by_test_id("stApp")
    app.theme("dark").open()
    expect(surface).to_have_css("background-color", "rgb(18, 19, 23)")
    app.theme("light").open()
    expect(surface).to_have_css("color", "rgb(29, 31, 37)")
