"""Every job on one load: through the command line, then through the app."""

import sys
from pathlib import Path

from benchmarks.make_load import NEEDLE
from benchmarks.speed.browser import App, running_app
from benchmarks.speed.loads import Load
from benchmarks.speed.workspace import Figures, Workspace, workspace
from engine.evaluators.code_contract import STARTER
from pages.frame.screens import SCREENS

QUESTIONS = (
    "the customer says that they were charged twice",
    "a tool timed out and the agent said it was done",
    "the user asks to change an address",
    "the user wants to cancel a subscription",
)


def measure_scale(work: Path, load: Load, jobs_in_app: bool) -> Figures:
    figures = {"Parse only (orjson)": load.parse_seconds()}
    with workspace(work) as space:
        figures |= _commands(space, load)
        with running_app(space) as app:
            figures |= _pages(app) | _searches(app) | {"App: peak memory, MB": app.peak.megabytes}
    print(figures, file=sys.stderr)  # in case a later part fails
    if jobs_in_app:
        with workspace(work) as space, running_app(space) as app:
            figures |= _jobs(app, load)
    return figures


def _commands(space: Workspace, load: Load) -> Figures:
    timings = {"import": space.run("import", load.path)}
    imported_mb = space.project_mb
    timings["run"] = space.run("run")
    timings["run, nothing new"] = space.run("run")
    timings["search, building the index"] = space.run("search", QUESTIONS[0])
    timings["search"] = space.run("search", QUESTIONS[1])
    timings["traces list --text"] = space.run("traces", "list", "--text", NEEDLE)
    assert len(timings["traces list --text"].rows) == load.with_needle
    timings["clusters list"] = space.run("clusters", "list")
    first = space.run("traces", "list", "--limit", 1).rows[0]["id"]
    own_issue = space.run("issues", "create", "A tool failed", first, "--category", "wrong_tool").rows[0][
        "id"
    ]
    (code := space.folder / "evaluator.py").write_text(STARTER)
    space.run("evaluators", "edit", "--issue", own_issue, "--code", code)
    timings["evaluators enable (code, latest 10,000)"] = space.run(
        "evaluators", "enable", "--issue", own_issue
    )
    timings["evaluators score (the rest)"] = space.run("evaluators", "score", "--issue", own_issue)
    timings["traces export"] = space.run("traces", "export")
    space.run("datasets", "add", "some", "--text", NEEDLE)
    out = space.folder / "dataset.jsonl"
    timings["datasets export (2%, masked)"] = space.run(
        "datasets", "export", "some", "--format", "jsonl", "--out", out
    )
    return {f"`{name}`": timing.seconds for name, timing in timings.items()} | {
        "Peak memory of any command, MB": max(timing.peak_mb for timing in timings.values()),
        "Project after import, MB": imported_mb,
    }


def _pages(app: App) -> Figures:
    """Each page is timed on its second visit, as the first loads its code."""
    app.open("/settings")
    figures = {"App: launch": app.launch_seconds}
    for _ in range(2):
        for screen in SCREENS.values():
            figures[f"App: {screen.title}"] = app.go(screen.title)
            app.finish()
        for page, item in (("Traces", "a conversation"), ("Issues", "an issue")):
            app.go(page)
            figures[f"App: {item}"] = app.click(app.main.locator(".ts-row-link"))
    app.page.keyboard.press("d")
    return figures | {"App: a triage key": app.drawn()}


def _searches(app: App) -> Figures:
    app.go("Traces")
    app.submit("Contains text", NEEDLE)
    figures = {"App: exact text": app.drawn()}
    for question in QUESTIONS[2:]:  # the last one counts, as the first loads the page's code
        app.go("Search")
        app.finish()
        app.submit("Describe a behaviour", question)
        figures["App: search, first results"] = app.first_match()
        figures["App: search, settled"] = app.finish()
    return figures


def _jobs(app: App, load: Load) -> Figures:
    app.open("/import?source=path")
    app.submit("File or folder", str(load.path))
    figures = {"App: import": app.finish()}
    app.go("Runs")
    app.main.get_by_role("button", name="Run analysis").click()
    figures["App: run"] = app.finish()
    app.page.get_by_role("link", name="Clusters").click()
    return figures | {"App: first clusters": app.finish()}
