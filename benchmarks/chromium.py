"""Which Chromium the tests and the benchmarks drive."""

import shutil


def chromium_path() -> str | None:
    """The system's, best its headless shell, which needs less processor time. None means Playwright's own."""
    return shutil.which("chromium-headless-shell") or shutil.which("chromium")
