import json
import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from engine.runtime.projects import open_project
from store.database import close_all
from tests.support.claude_stand_in import ClaudeStandIn
from tests.support.paths import COMMAND, ROOT
from tests.support.systemone_stand_in import SystemOneStandIn

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has its own TRACESIFT_HOME, and no key or address of a real service."""
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "TYPESAFE_", "LANGSMITH_", "LANGCHAIN_", "OPENAI_", "OTEL_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("TRACESIFT_HOME", str(tmp_path / "home"))
    yield tmp_path / "home"
    close_all()


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """Streamlit's AppTest leaves its script as `__main__`, which a worker process would then run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture
def db():
    return open_project()


@pytest.fixture
def issue(db):
    """The id of a small shop agent's issue, with its evaluator."""
    from tests.support.shop import looping_issue

    return looping_issue(db)


def _serving(stand_in, monkeypatch):
    with stand_in:
        for name, value in stand_in.environment.items():
            monkeypatch.setenv(name, value)
        yield stand_in


@pytest.fixture
def claude(home, monkeypatch):
    """A stand-in that this process and its children use for Claude. Set its `script`; read its `requests`."""
    yield from _serving(ClaudeStandIn(), monkeypatch)


@pytest.fixture
def systemone(home, monkeypatch):
    """The same for System One."""
    yield from _serving(SystemOneStandIn(), monkeypatch)


class CommandLine:
    """Runs `tracesift` in another process. Calling it adds --json and returns the rows."""

    def __call__(self, *arguments, exits=0):
        done = self.run(*arguments, "--json")
        assert done.returncode == exits, done.stderr
        return [json.loads(line) for line in done.stdout.split("\n") if line]

    def run(self, *arguments):
        return subprocess.run(
            [*COMMAND, *map(str, arguments)],
            cwd=ROOT,
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
        )

    def error(self, *arguments):
        """The one line with which the command fails."""
        done = self.run(*arguments)
        assert done.returncode == 1, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done.stderr.strip().splitlines()[-1]


@pytest.fixture
def tracesift():
    return CommandLine()
