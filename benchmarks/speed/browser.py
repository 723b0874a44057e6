"""The app in Chromium, timed from a click until what it brings is drawn."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil
from playwright.sync_api import Locator, Page, expect, sync_playwright

from benchmarks.chromium import chromium_path
from benchmarks.peers.harness import free_port, serve
from benchmarks.speed.memory import Peak, peak_memory
from benchmarks.speed.workspace import TRACESIFT, Workspace

PATIENCE_MS = 60_000
JOB_PATIENCE_MS = 1_200_000
# The page's own clock, from the last click or key press. Drawn means that it then stayed calm for a while.
STOPWATCH = """
for (const kind of ['pointerdown', 'keydown'])
    addEventListener(kind, () => { window.pressedAt = performance.now(); window.busyAt = window.changedAt = 0; }, true);
new MutationObserver(() => window.changedAt = performance.now()).observe(document, {childList: true, subtree: true});
window.drawnAt = () => window.busyAt || window.changedAt;  // a quick page can be drawn without looking busy
setInterval(() => {
    const running = document.querySelector('[data-testid="stApp"]')?.dataset.testScriptState !== 'notRunning';
    if (running || document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]'))
        window.busyAt = performance.now();
}, 5);
"""
DRAWN = "drawnAt() && performance.now() - drawnAt() > 600"
FIRST_MATCH = r"""/[1-9][\d,]* match(es)? · |No conversation matches/
    .test(document.querySelector('[data-testid="stMain"]').textContent)
    && performance.now() - window.pressedAt"""
JOB_IN_SIDEBAR = "[class*='st-key-sidebar-job-']"


class App:
    def __init__(self, page: Page, url: str, launch_seconds: float, peak: Peak) -> None:
        self.page, self.url, self.launch_seconds, self.peak = page, url, launch_seconds, peak
        self.main = page.get_by_test_id("stMain")

    def open(self, path: str) -> None:
        self.page.goto(self.url + path)
        self.page.get_by_role("navigation", name="Pages").wait_for()
        self.finish()

    def go(self, title: str) -> float:
        return self.click(self.page.get_by_role("navigation", name="Pages").get_by_role("link", name=title))

    def click(self, target: Locator) -> float:
        target.filter(visible=True).first.click()
        return self.drawn()

    def submit(self, label: str, text: str) -> None:
        box = self.main.get_by_role("textbox", name=label).first
        expect(box).to_be_empty(timeout=PATIENCE_MS)  # one that is not belongs to the page before
        box.fill(text)
        box.press("Enter")

    def drawn(self) -> float:
        self.page.wait_for_function(DRAWN, polling=100)
        return float(self.page.evaluate("drawnAt() - window.pressedAt")) / 1000

    def first_match(self) -> float:
        """Seconds from the last click or key press until a search shows a match, or says that there is none."""
        return float(self.page.wait_for_function(FIRST_MATCH, polling=25).json_value()) / 1000

    def finish(self) -> float:
        """Seconds from the last click or key press until the job that it started has ended and is drawn."""
        time.sleep(0.3)
        self.page.locator(JOB_IN_SIDEBAR).first.wait_for(state="detached", timeout=JOB_PATIENCE_MS)
        seconds = self.drawn()
        return self.finish() if self.page.locator(JOB_IN_SIDEBAR).count() else seconds


@contextmanager
def running_app(space: Workspace) -> Iterator[App]:
    """Launched and timed in the same way as the peers."""
    port = free_port()
    command = [str(TRACESIFT), "app", "--port", str(port)]
    with (
        serve(command, port, space.folder, space.environment) as (client, seconds),
        peak_memory(
            next(each for each in psutil.Process().children() if str(port) in each.cmdline())
        ) as peak,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=chromium_path())
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(PATIENCE_MS)
        page.add_init_script(STOPWATCH)
        try:
            yield App(page, str(client.base_url).rstrip("/"), seconds, peak)
        except Exception:
            page.screenshot(path=space.folder.with_name("failure.png"))
            raise
