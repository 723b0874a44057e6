"""A full project in which every piece of text tries to be Markdown, HTML or a picture."""

import json
import re
from datetime import datetime, timedelta

from playwright.sync_api import expect

from engine.clusters.update import update_clusters
from engine.datasets.datasets import add_to_dataset
from engine.issues import triage
from engine.queues.queues import add_to_queue
from engine.runs.imports import import_paths
from engine.runs.run import run
from engine.runtime.jobs import Progress
from pages.frame.screens import SCREENS
from store import clusters, issues, trajectories
from tests.support.builders import agent, conversation, step, stored, user

HOSTILE = "![](/trap) <img src=/trap> <b>trap</b> **trap** [trap](/trap) www.trap.invalid :streamlit: a -> b"
TOOL = "<b>trap</b>![](/trap)"
OBEYED = """body => [...body.querySelectorAll('img, a, b, strong, tspan:not(.line)')].filter(element =>
    element.matches('img') ? !element.closest('[data-testid="stSidebar"]')
    : element.matches('a') ? /^(\\/trap|https?:.*trap)/.test(element.getAttribute('href'))
    : element.textContent === 'trap'
).map(element => element.outerHTML)"""


def hostile_chat(number):
    call = {
        "id": "c",
        "type": "function",
        "function": {"name": TOOL, "arguments": json.dumps({HOSTILE: HOSTILE})},
    }
    attempt = [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": f"Error: {HOSTILE}" if number % 2 else HOSTILE},
    ]
    return {
        "id": f"{number} {HOSTILE}",
        "timestamp": (datetime(2026, 3, 1) + timedelta(hours=5 * number)).isoformat(),
        "tags": [HOSTILE],
        "metadata": {HOSTILE: HOSTILE},
        "feedback": [{"key": HOSTILE, "score": number % 2, "comment": HOSTILE}],
        "messages": [
            {"role": "system", "content": HOSTILE},
            {
                "role": "user",
                "content": f"{HOSTILE} {('refund my order', 'book a table', 'reset my password')[number % 3]}",
            },
            *attempt * (4 if number % 2 else 1),
            {"role": "assistant", "content": HOSTILE, "model": HOSTILE},
        ],
    }


def fill_project(db, folder):
    export = folder / "**trap** <img src=trap>.jsonl"
    export.write_text("\n".join([*(json.dumps(hostile_chat(number)) for number in range(24)), HOSTILE]))
    import_paths(db, [export], Progress())
    run(db, Progress())
    update_clusters(db, Progress(), "local")
    keys = trajectories.keys(db)
    made = triage.create_issue(db, HOSTILE, "flawed_plan", "high", {keys[1]: [1]})
    triage.comment(db, made.id, HOSTILE)
    triage.tag(db, [made.id], TOOL)
    add_to_dataset(db, "kept", dict.fromkeys(keys[:3], ()), HOSTILE)
    add_to_queue(db, "review", keys[:3])
    return keys[1]


def point_at(app, mark):
    if box := mark.bounding_box():
        app.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        app.page.wait_for_timeout(80)  # plotly throttles its tooltips


def test_every_view_opens_by_its_url_and_shows_trace_text_as_text(db, app, tmp_path):
    key = fill_project(db, tmp_path)
    found, made = issues.list_issues(db)[0].id, issues.list_issues(db)[-1].id
    quoting = [
        f"traces?trace={key}",
        f"traces?trace={key}&turn=3&whole=true",
        f"traces?issue={made}&tools={TOOL}",
        f"issues?id={found}",
        f"issues?id={made}&tab=activity",
        f"clusters?cluster={clusters.list_clusters(db)[0].id}",
        "search?q=the user wants a refund",
        f"datasets?name=kept&example={key}",
        "queues?name=review",
    ]
    others = [
        f"evaluators?issue={found}",
        f"issues?id={found}&tab=examples",
        "clusters?view=treemap",
        "clusters?view=flow",
        f"issues?id={found}&tab=compare",
        "runs?id=1",
        "import?id=1",
    ]
    fetched = []
    app.page.on(
        "request",
        lambda request: re.search(r"/trap$", request.url.partition("?")[0]) and fetched.append(request.url),
    )

    for view in [*quoting, *others, *SCREENS]:
        app.open(f"/{view}").wait_for_jobs()
        expect(app.main.get_by_test_id("stAlertContentError"), view).to_have_count(0)
        if view in quoting:
            expect(app.main, view).to_contain_text(HOSTILE[:40])
        assert app.page.locator("body").evaluate(OBEYED) == [], view
        for chart in app.main.locator(".js-plotly-plot").all():
            chart.scroll_into_view_if_needed()
            for mark in chart.locator(".point path, path.point, .slice, .sankey-node").all()[:4]:
                point_at(app, mark)
                assert chart.evaluate(OBEYED) == [], view
    assert not fetched


def test_tooltips_and_errors_quote_trace_text_as_text(db, app):
    stored(db, conversation("one", user("Hello"), agent("Hi"), step(TOOL, result=HOSTILE)))
    point_at(app, app.open("/traces?trace=1").main.locator(".js-plotly-plot .point path").nth(3))
    expect(app.main.locator(".hovertext")).to_contain_text(TOOL)
    app.open("/traces?" + f"id={HOSTILE}")
    expect(app.main.get_by_role("alert")).to_contain_text(HOSTILE)
    assert app.page.locator("body").evaluate(OBEYED) == []
