import os
import subprocess

from playwright.sync_api import expect

from store import settings
from store.database import close_all


def test_a_hosted_judge_is_saved_and_tested_and_its_key_is_kept_nowhere(db, app, claude, home, monkeypatch):
    key = os.environ["ANTHROPIC_API_KEY"]
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    app.open("/settings")
    app.main.get_by_text("Claude", exact=True).click()
    expect(app.settle().main).to_contain_text("Not saved yet")
    assert settings.load(db).judge == "local"

    cap = app.page.get_by_role("spinbutton", name="Spend cap")
    cap.fill("2.5")
    cap.press("Enter")
    app.settle().click("Save")
    assert (settings.load(db).judge, settings.load(db).spend_cap_usd) == ("claude", 2.5)

    expect(app.click("Test connection").main).to_contain_text("needs an API key")
    app.fill("API key", key).click("Test connection")
    expect(app.main).to_contain_text("Claude accepts the key")
    assert key not in app.page.content()
    app.server.stop()
    close_all()
    assert not any(key.encode() in path.read_bytes() for path in home.iterdir() if path.is_file())


def test_a_repository_is_checked_before_it_is_connected(db, app, tmp_path):
    repository = tmp_path / "agent"
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "init", "-q", repository], check=True)
    subprocess.run(
        ["git", "-C", repository, *identity, "commit", "-qm", "Start", "--allow-empty"], check=True
    )

    app.open("/settings?tab=repository").fill("Path or URL", str(tmp_path / "missing"))
    expect(app.main.get_by_role("alert")).to_contain_text("must be a folder")
    app.fill("Path or URL", str(repository))
    expect(app.main.get_by_text("Connected", exact=True)).to_be_visible()
    assert settings.load(db).repository == str(repository)
    app.click("Disconnect")
    assert settings.load(db).repository == ""
