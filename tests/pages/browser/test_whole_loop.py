import gzip
import json
from itertools import islice

from playwright.sync_api import expect

from engine.runs.sample import SAMPLE
from store import issues


def test_upload_run_triage_search_and_download(db, app, tmp_path):
    export = tmp_path / "week.jsonl"
    with gzip.open(SAMPLE) as lines:
        export.write_bytes(b"".join(islice(lines, 200)))

    app.open().click("Import traces", role="link").upload(export).wait_for_jobs()
    expect(app.main).to_contain_text("200 added")
    app.click("Continue to the first run", role="link").click("Run analysis").wait_for_jobs()

    app.click("Triage issues", role="link")
    app.main.locator(".ts-row-link").first.click()
    expect(app.main.locator(".ts-marked").first).to_be_visible()
    issue = issues.get(db, int(app.settle().query["id"]))
    app.main.locator(".ts-marked .ts-turn-link").first.click()
    expect(app.main.locator(".ts-focus.ts-marked")).to_be_in_viewport()

    app.settle().click(issue.name[:60], role="link").click("Not important")
    assert issues.get(db, issue.id).status == "closed"
    expect(app.go("Agent Overview").main).to_contain_text(f"#{issue.id} was closed as not important")

    app.go("Search").fill("Describe a behaviour", "the user wants a refund").wait_for_jobs()
    expect(app.main.locator("tbody tr").first).to_contain_text("refund", ignore_case=True)
    app.click("Select row", role="checkbox").click("Add to dataset").fill("New dataset", "refunds")
    app.click("Added 1 conversation", role="link")
    [example] = map(json.loads, app.download("Download").splitlines())
    assert "refund" in json.dumps(example).lower()
