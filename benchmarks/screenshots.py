"""Make the README's screenshots from the demo: python -m benchmarks.screenshots"""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import orjson
from playwright.sync_api import Page, ViewportSize, sync_playwright

from benchmarks.chromium import chromium_path

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "docs" / "screenshots"
QUESTION = "the agent said a refund went through although the tool failed"
WINDOW = ViewportSize(width=1440, height=900)
WHOLE_CONVERSATION = ViewportSize(width=1440, height=1400)
PATIENCE_MS = 600_000
SETTLE_MS = 3_000


@contextmanager
def demo() -> Iterator[str]:
    """The address of `tracesift demo`, running in a home of its own."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [str(Path(sys.executable).with_name("tracesift")), "demo", "--port", str(port), "--json"]
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(
            command, env=os.environ | {"TRACESIFT_HOME": home}, stdout=subprocess.PIPE
        ) as server,
    ):
        try:
            assert server.stdout
            yield orjson.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()


def capture(page: Page, name: str, ready: str) -> None:
    page.locator(ready).first.wait_for()
    page.locator("[class*='st-key-sidebar-job-']").first.wait_for(state="detached")
    page.mouse.move(WINDOW["width"] - 1, 0)
    page.wait_for_timeout(SETTLE_MS)
    page.screenshot(path=FOLDER / f"{name}.png")
    print(FOLDER / f"{name}.png")


def main() -> None:
    with demo() as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium_path(), args=["--font-render-hinting=none"]
        )
        page = browser.new_page(viewport=WINDOW)
        page.set_default_timeout(PATIENCE_MS)
        page.goto(url)
        navigation = page.get_by_role("navigation", name="Pages")

        navigation.get_by_role("link", name="Issues").click()
        page.get_by_role("heading", name="Issues").wait_for()
        capture(page, "board", ".ts-row-link")

        page.locator(".ts-row-link").first.click()
        page.locator(".ts-marked .ts-turn-link").first.click()
        page.locator(".js-plotly-plot .legend").wait_for()
        page.set_viewport_size(WHOLE_CONVERSATION)
        page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
        capture(page, "trajectory", ".ts-focus")
        page.set_viewport_size(WINDOW)

        navigation.get_by_role("link", name="Search").click()
        page.get_by_role("textbox", name="Describe a behaviour").fill(QUESTION)
        page.keyboard.press("Enter")
        capture(page, "search", ".ts-marked")

        navigation.get_by_role("link", name="Clusters").click()
        capture(page, "clusters", ".js-plotly-plot")


if __name__ == "__main__":
    main()
