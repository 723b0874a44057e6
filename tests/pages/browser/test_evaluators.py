import json

from playwright.sync_api import expect

from engine.evaluators import evaluators
from engine.runtime.jobs import Progress
from engine.search.search import new_search, run_search
from store import settings
from tests.support.claude_stand_in import schema_of
from tests.support.shop import LOOP_CODE, chat, export_file, looping_issue


def test_edit_retest_judge_and_enable(db, app):
    issue = looping_issue(db)
    app.open("/evaluators")
    expect(app.main).to_contain_text("4 of 4")
    app.click("Agent loops on find_parcel", role="link")
    expect(app.main).to_contain_text("Catches 4 of 4, 0 false alarms in 8")
    expect(app.main).to_contain_text("No verdicts yet")

    app.click("Edit").fill("Tool", "another_tool").click("Save and test")
    expect(app.main).to_contain_text("Catches 0 of 4")
    app.wait_for_jobs().click("Code", role="radio")
    app.fill("Python code", "def evaluate(:", enter=False).click("Save and test")
    expect(app.main).to_contain_text("The code was not saved")
    app.fill("Python code", "def evaluate(trace):\n    return True", enter=False).click("Save and test")
    expect(app.main).to_contain_text("Catches 4 of 4, 8 false alarms in 8")

    app.wait_for_jobs().click("Failed 8", role="radio")
    app.main.get_by_label("Select row").first.check()
    app.settle().click("Does not show it")
    expect(app.main).to_contain_text("1 false alarm in 1 ruled out")

    app.click("Back to the proposal").wait_for_jobs()
    expect(app.main).to_contain_text("0 false alarms in 1 ruled out")
    app.click("Enable").wait_for_jobs()
    expect(app.main.get_by_test_id("stPlotlyChart")).to_be_visible()
    app.click("Fix date").click("Save")
    expect(app.main).to_contain_text("4 of 12 conversations")
    assert evaluators.for_issue(db, issue).enabled


def test_a_file_is_evaluated_without_being_imported(db, app, tmp_path):
    evaluators.enable(db, [looping_issue(db)], Progress())
    file = export_file(tmp_path / "new.jsonl", chat("a", loops=True), chat("b", loops=False))
    app.open("/evaluators?tab=file").upload(file).click("Evaluate")
    expect(app.main).to_contain_text("1 hit in 2 conversations")


def test_a_saved_search_becomes_an_evaluator_that_claude_turns_into_code(db, claude, app):
    def answer(body):
        if schema_of(body)["title"] == "EvaluatorDraft":
            return {"code": LOOP_CODE, "question": "", "assertions": [], "note": "It counts calls."}
        loops = "parcel loop-" in json.dumps(body)
        return {"reason": "", "turns": [], "verdict": "match" if loops else "no", "probability": float(loops)}

    looping_issue(db)
    settings.update(db, judge="claude")
    claude.script = answer
    run_search(db, new_search(db, "The agent dithered"), Progress())
    app.open("/evaluators").click("From a saved search").click("Create evaluator").wait_for_jobs()
    app.click("The agent dithered", role="link")
    expect(app.main).to_contain_text("Catches 4 of 4, 0 false alarms in 8")
    app.click("Enable").click("Enable it").wait_for_jobs().click("Score 12 more")
    expect(app.page.get_by_text("Estimate: 12 requests")).to_be_visible()
    app.press("Escape").click("Ask Claude").click("Write it")
    expect(app.main).to_contain_text("Claude's code passed on attempt 1")
