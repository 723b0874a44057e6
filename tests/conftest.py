import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from engine.runtime.projects import DEFAULT_PROJECT, open_project, project_path
from store.database import Database, close_all
from tests.support.claude_stand_in import ClaudeStandIn
from tests.support.paths import ROOT
from tests.support.processes import start_command
from tests.support.systemone_stand_in import SystemOneStandIn

# Hundreds of commands are started, and each would otherwise compile the source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
os.environ["OMP_NUM_THREADS"] = "1"  # every core is busy already, and idle OpenMP threads spin

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers(config):
    """One more than there are cores, since browser tests spend part of their time waiting."""
    return min(os.cpu_count() + 1, 8)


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


@pytest.fixture(scope="session")
def empty_project(tmp_path_factory):
    """Its file's bytes. Writing them is quicker than running every migration."""
    db = Database(tmp_path_factory.mktemp("empty") / "project.duckdb")
    db.execute("CHECKPOINT")
    db.close()
    return db.path.read_bytes()


@pytest.fixture
def db(home, empty_project):
    if not (path := project_path(DEFAULT_PROJECT)).exists():
        home.mkdir(mode=0o700, exist_ok=True)
        path.write_bytes(empty_project)
    with (db := open_project()).cursor():  # as a project is once it has been made
        return db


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
        with tempfile.TemporaryDirectory() as folder:
            outputs = [Path(folder, name) for name in ("stdout", "stderr")]
            process = start_command(arguments, ROOT, *outputs)
            process.join()
            texts = [path.read_text(encoding="utf-8") for path in outputs]
        return subprocess.CompletedProcess(arguments, process.exitcode, *texts)

    def error(self, *arguments):
        """The one line with which the command fails."""
        done = self.run(*arguments)
        assert done.returncode == 1, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done.stderr.strip().splitlines()[-1]


@pytest.fixture
def tracesift():
    return CommandLine()
