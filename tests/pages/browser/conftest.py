"""A real server and a real Chromium.

    def test_something(db, app):
        stored(db, conversation("one", user("Hello")))  # the server shares the test's TRACESIFT_HOME
        app.open("/traces")
        app.click("Hello", role="link")
        expect(app.main).to_contain_text("Hello")

A test fails if a page shows an unexpected error, or asks for anything outside the server.
"""

from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.chromium import chromium_path
from tests.support.server import Server

PATIENCE_MS = 60_000
QUIET_MS = 300
LOOPBACK_ONLY = "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
# Streamlit says "running" only once the server has answered, which on a busy machine can take a while.
WATCH_SOCKET = """
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
    window.unansweredSince = performance.now();
    this.addEventListener('message', () => delete window.unansweredSince, {once: true});
    send.call(this, message);
};"""
SETTLED = """quiet => {
    const app = document.querySelector('[data-testid="stApp"]');
    const busy = app?.dataset.testScriptState !== 'notRunning' || !document.querySelector('.ts-nav')
        || performance.now() - window.unansweredSince < 10000
        || document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]');
    if (busy || !window.calmSince) window.calmSince = performance.now();
    return performance.now() - window.calmSince > quiet;
}"""

expect.set_options(timeout=PATIENCE_MS / 2)


class App:
    """The app in one tab. `page` is playwright's; `main` and `sidebar` are locators."""

    def __init__(self, page, server):
        self.page, self.server = page, server
        self.main = page.get_by_test_id("stMain")
        self.sidebar = page.get_by_test_id("stSidebar")
        self.outside_requests = []
        page.add_init_script(WATCH_SOCKET)
        page.set_default_timeout(PATIENCE_MS)
        page.context.on("request", self._note_request)  # a route would switch the cache off
        # The server's content policy stops such a request before it is made, but the page still tried.
        page.on("console", self._note_policy_violation)

    def open(self, path="/"):
        """Load an address such as "/issues?id=3" afresh."""
        self.server.start()
        self.page.goto(self.server.url + path)
        return self.settle()

    def reload(self):
        self.page.reload()
        return self.settle()

    def settle(self):
        """Wait until Streamlit has finished drawing."""
        self.page.evaluate("window.calmSince = 0")
        self.page.wait_for_function(SETTLED, arg=QUIET_MS, polling=30)
        self.check()
        return self

    def click(self, name, role="button", within=None):
        """Click the first visible control whose name contains `name`."""
        (within or self.page).get_by_role(role, name=name).filter(visible=True).first.click()
        return self.settle()

    def fill(self, label, text, *, enter=True):
        box = self.page.get_by_role("textbox", name=label).filter(visible=True).first
        box.fill(text)
        box.press("Enter" if enter else "Tab")
        return self.settle()

    def choose(self, label, option):
        """Pick from a selectbox or multiselect."""
        self.page.get_by_role("combobox", name=label).filter(visible=True).first.click()
        return self.click(option, role="option")

    def press(self, key):
        self.page.keyboard.press(key)
        return self.settle()

    def go(self, title):
        """Change page through the sidebar."""
        return self.click(title, role="link", within=self.sidebar)

    def upload(self, *paths):
        self.page.locator("input[type=file]").first.set_input_files(paths)
        return self.settle()

    def download(self, name):
        """Click a download button, and return the file's bytes."""
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).filter(visible=True).first.click()
        return download.value.path().read_bytes()

    def wait_for_jobs(self, seconds=300):
        expect(self.page.locator("[class*='st-key-sidebar-job-']")).to_have_count(0, timeout=seconds * 1000)
        return self.settle()

    def theme(self, scheme):
        """ "light" or "dark". Call it before `open`."""
        self.page.emulate_media(color_scheme=scheme)
        return self

    @property
    def query(self):
        """The URL's parameters, with the last value of each."""
        return {name: values[-1] for name, values in parse_qs(urlsplit(self.page.url).query).items()}

    def check(self):
        failures = self.page.get_by_test_id("stException").or_(
            self.page.get_by_text("Tracesift hit an unexpected")
        )
        assert not failures.count(), f"{failures.all_inner_texts()}\n{self.server.log()}"
        assert not self.outside_requests, self.outside_requests

    def _note_request(self, request):
        if not request.url.removeprefix("blob:").startswith((self.server.url, "data:")):
            self.outside_requests.append(request.url)

    def _note_policy_violation(self, message):
        if "Content Security Policy" in message.text:
            self.outside_requests.append(message.text)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=chromium_path(), args=["--disable-gpu", f"--host-resolver-rules={LOOPBACK_ONLY}"]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def server(home, tmp_path):
    """Started by the first `app.open`, so that it gets the test's environment."""
    with Server(tmp_path) as server:
        yield server


@pytest.fixture
def app(browser, server):
    with browser.new_context(viewport={"width": 1440, "height": 900}, reduced_motion="reduce") as context:
        app = App(context.new_page(), server)
        yield app
        app.check()
