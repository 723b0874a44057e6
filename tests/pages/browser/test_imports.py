import json

from playwright.sync_api import expect

from store import trajectories


def chat_line(name):
    messages = [{"role": "user", "content": f"Hello from {name}"}, {"role": "assistant", "content": "Hi"}]
    return json.dumps({"id": name, "messages": messages})


def test_upload_path_report_history_and_undo(db, app, tmp_path):
    upload = tmp_path / "monday.jsonl"
    upload.write_text("\n".join([chat_line("a"), "{broken", chat_line("b")]))
    folder = tmp_path / "exports"
    folder.mkdir()
    (folder / "tuesday.jsonl").write_text("\n".join([chat_line("b"), chat_line("c")]))
    report = app.main.locator(".st-key-import-report")

    app.open("/import").upload(upload)
    expect(report).to_contain_text("2 added")
    expect(report).to_contain_text("Line 2:")
    expect(app.reload().main).to_contain_text("2 added")

    app.click("From a path", role="radio").fill("File or folder", str(tmp_path / "missing"))
    expect(app.main.get_by_role("alert")).to_contain_text("missing")
    app.fill("File or folder", str(folder))
    expect(report).to_contain_text("1 added")
    expect(report).to_contain_text("1 unchanged")

    app.wait_for_jobs().click("monday.jsonl", role="link").reload()
    expect(report).to_contain_text("1 rejected")
    app.click("Undo import").click("Yes, undo it").wait_for_jobs()
    expect(app.main.get_by_role("row", name="monday.jsonl")).to_contain_text("Undone")
    assert sorted(summary.id for summary in trajectories.summaries(db)) == ["b", "c"]
