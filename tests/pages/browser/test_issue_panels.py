from playwright.sync_api import expect

from engine.fixes import repository
from store import datasets, settings
from tests.support.claude_stand_in import use_tool
from tests.support.shop import agent_repository, git, looping_issue
from tests.support.stand_in import in_turn


def test_examples_are_decided_and_sent_to_a_dataset(db, app):
    issue = looping_issue(db)
    app.open(f"/issues?id={issue}&tab=examples").click("Reject").click("Accept")
    for count in ("Proposed 2", "Accepted 1", "Rejected 1"):
        expect(app.main).to_contain_text(count)
    app.click("Add to dataset").fill("New dataset", "Loops")
    expect(app.main).to_contain_text("Added 3 examples to Loops")
    assert datasets.keys(db, "Loops") == [3, 2, 1]
    app.click("Evaluator", role="radio")
    expect(app.main).to_contain_text("Catches 1 of 1 confirmed")


def test_with_no_key_a_connected_repository_gives_a_brief(db, app, tmp_path):
    issue, repo = looping_issue(db), agent_repository(tmp_path / "shop")
    app.open(f"/issues?id={issue}&tab=fix").click("Connect a repository").fill("Path or URL", str(tmp_path))
    expect(app.page.get_by_text("Cannot read")).to_be_visible()
    app.fill("Path or URL", str(repo)).click("Ask for a fix")
    expect(app.main).to_contain_text("agent/tools.py:4")
    assert app.download("Download brief").startswith(b"# Fix: Agent loops")


def test_the_tag_gives_a_diff_that_a_click_puts_on_a_branch(db, claude, app, tmp_path):
    issue, repo = looping_issue(db), agent_repository(tmp_path / "shop")
    settings.update(db, judge="claude")
    repository.connect(db, str(repo))
    claude.script = in_turn(
        use_tool("edit_file", path="agent/tools.py", old_text="a parcel.", new_text="a parcel, once."),
        {"title": "Say that one look is enough", "reasoning": "The tool's description set no limit."},
    )
    app.open(f"/issues?id={issue}&tab=fix").press("t").page.keyboard.type("needs_fix\n")
    expect(app.main).to_contain_text("The tool's description set no limit.")
    assert b'+    """Track a parcel, once."""' in app.wait_for_jobs().download("Download diff")
    app.click("Apply to a new branch")
    expect(app.main).to_contain_text(f"On the branch tracesift/issue-{issue}")
    assert "once" in git(repo, "show", f"tracesift/issue-{issue}:agent/tools.py")
    assert git(repo, "status", "--porcelain") == ""
