from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from threading import Event

import httpx2
import pytest
from playwright.sync_api import expect

from engine.issues import triage
from engine.live.access import TOKEN_VARIABLE, login_path
from store import actions, issues, trajectories
from tests.support.builders import conversation, stored, user
from tests.support.chats import looping_chats, write_chats
from tests.support.langsmith_stand_in import PROJECT, LangSmithStandIn
from tests.support.oidc_stand_in import OidcStandIn, login_file
from tests.support.otlp import chat_span, trace_request
from tests.support.serving import serving


@pytest.fixture
def provider(db, server, monkeypatch):
    provider = OidcStandIn()
    with serving(provider.app) as url:
        login_path().write_text(login_file(server.url, url, ["@example.org"]))
        monkeypatch.setenv(TOKEN_VARIABLE, "a-long-enough-token")
        stored(db, conversation("one", user("A private question")))
        server.start()
        yield provider


def test_signing_in_leads_to_the_link_that_was_asked_for_and_only_then_serves_files(
    provider, browser, server
):
    provider.claims = {"sub": "1", "email": "analyst@example.org", "email_verified": True}
    with browser.new_context() as context:
        page = context.new_page()
        assert page.goto(f"{server.url}/traces?project=default").status == 401
        page.get_by_role("link", name="Sign in").click()
        expect(page.get_by_text("A private question")).to_be_visible()
        page.goto(f"{server.url}/settings?tab=data")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download a backup").click()
        link = download.value.url
        assert context.request.get(link).ok
        assert httpx2.get(link).status_code == 401
        assert httpx2.get(link, headers={"cookie": "_streamlit_user=made-up"}).status_code == 401
        assert httpx2.put(f"{server.url}/_stcore/upload_file/a/b").status_code == 401
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("link", name="Sign in")).to_be_visible()
        assert context.request.get(link).status == 401


def test_someone_who_is_not_on_the_list_sees_nothing(provider, browser, server):
    provider.claims = {"sub": "2", "email": "visitor@example.net", "email_verified": True}
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{server.url}/traces")
        page.get_by_role("link", name="Sign in").click()
        expect(page.get_by_text("may not use this Tracesift")).to_be_visible()
        assert page.goto(f"{server.url}/traces").status == 403


def test_a_web_page_cannot_post_traces(db, browser, server):
    server.start()
    post = """async ([url, body]) => {
        for (const options of [{mode: 'no-cors'}, {headers: {'content-type': 'application/json'}}])
            await fetch(url, {method: 'POST', body: JSON.stringify(body), ...options}).catch(() => {});
    }"""
    with browser.new_context() as context, serving(OidcStandIn().app) as other_site:
        page = context.new_page()
        for address in (f"{other_site}/keys", f"{server.url}/_stcore/health"):
            page.goto(address)
            page.evaluate(post, [f"{server.url}/v1/traces", trace_request(chat_span("from-a-page"))])
    httpx2.post(f"{server.url}/v1/traces", json=trace_request(chat_span("from-an-agent"))).raise_for_status()
    assert [summary.id for summary in trajectories.summaries(db)] == ["from-an-agent"]


def test_pulling_and_watching_from_the_import_page(db, app, tmp_path):
    (folder := tmp_path / "drop").mkdir()
    write_chats(folder / "a.jsonl", looping_chats("a", datetime(2026, 1, 1)))
    with LangSmithStandIn() as langsmith:
        langsmith.add_run("pulled", "Hello", "Hi", ago=timedelta(hours=1))
        app.open("/import").click("Live sources", role="radio")
        expect(app.main).to_contain_text(f"OTEL_EXPORTER_OTLP_ENDPOINT={app.server.url}")
        app.click("LangSmith", role="tab")
        app.fill("LangSmith project", PROJECT).fill("API key", langsmith.key).fill("Address", langsmith.url)
        app.click("Pull now")
        expect(app.main).to_contain_text("Conversations: 1 added")
        app.click("Watch", role="tab").fill("folder on this machine", str(folder))
        app.page.get_by_role("button", name="Start watching").click()
        expect(app.main).to_contain_text("12 added, 0 updated, analysed", timeout=300_000)
        app.page.get_by_role("button", name="Stop").first.click()
        expect(app.main.get_by_role("button", name="Start watching")).to_be_visible()
    assert issues.list_issues(db) and app.query["live"] == "watch"


def test_two_tabs_the_command_line_and_the_receiver_write_at_once(db, app, tracesift):
    first, _ = stored(db, conversation("one", user("Hello")), conversation("doomed", user("Goodbye")))
    for name in ("Left", "Right"):
        triage.create_issue(db, name, "task_evasion", "low", {first.key: [0]})
    tabs = [
        app.open("/issues?id=1&tab=activity"),
        type(app)(app.page.context.new_page(), app.server).open("/issues?id=2&tab=activity"),
    ]
    clicked = Event()

    def repeat(write):
        count = 0
        while count < 3 or not clicked.is_set():
            write(count)
            count += 1
        return count

    def send(number):
        request = trace_request(chat_span(f"live-{number}"))
        httpx2.post(f"{app.server.url}/v1/traces", json=request, timeout=120).raise_for_status()

    with ThreadPoolExecutor(3) as pool:
        sent = pool.submit(repeat, send)
        tagged = pool.submit(repeat, lambda number: tracesift("issues", "tag", 1, f"tag-{number}"))
        deleted = pool.submit(tracesift, "delete", "doomed")  # which swaps the file under the others
        try:
            for number in range(3):
                for tab in tabs:
                    tab.fill("Comment", f"Note {number}", enter=False).click("Comment")
        finally:
            clicked.set()
    assert deleted.result()[0]["deleted"] == 1
    assert trajectories.count(db) == 1 + sent.result()
    assert len(issues.get(db, 1).tags) == tagged.result()
    comments = [(action.issue, action.value) for action in actions.log(db) if action.kind == "comment"]
    assert comments == [(issue, f"Note {number}") for number in range(3) for issue in (1, 2)]
