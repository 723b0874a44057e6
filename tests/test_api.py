"""The wheel, installed and used away from the checkout."""

import json
import re
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.support.builders import agent, conversation, step, user
from tests.support.paths import ROOT
from tests.support.shop import START, chat, export_file

OWN_MODULES = ["engine", "store", "app", "pages"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, ROOT], check=True
    )
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def installed(wheel):
    """The bin folder of an environment that has the wheel and the libraries, but not the checkout."""
    folder = wheel.parent / "environment"
    venv.create(folder, symlinks=True)
    python = folder / "bin/python"
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel], check=True
    )
    (next(folder.glob("lib/*/site-packages")) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin"


@pytest.fixture
def python(installed, tmp_path, monkeypatch):
    """Runs a program that has its own modules of Tracesift's top-level names, and returns what it prints."""
    for name in OWN_MODULES:
        (tmp_path / f"{name}.py").write_text("OWNER = 'the caller'")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    (tmp_path / "exports").mkdir()
    timed_out = [user("Book it"), step("book", result="Error: timed out"), agent("Sorry, it failed.")]
    chats = [chat(f"c{n}", loops=n < 3) for n in range(8)]
    export_file(tmp_path / "exports/one.jsonl", *chats, conversation("-late", *timed_out, started_at=START))

    def run(source):
        (tmp_path / "program.py").write_text(source)
        done = subprocess.run(
            [installed / "python", "program.py"], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_the_wheel_holds_every_source_file_and_only_one_package(wheel):
    names = set(zipfile.ZipFile(wheel).namelist())
    sources = [
        path
        for folder in ("engine", "store", "pages", "sample_data")
        for path in (ROOT / folder).rglob("*.*")
    ]
    wanted = {
        f"tracesift/{path.relative_to(ROOT)}" for path in [ROOT / "app.py", *sources] if path.suffix != ".pyc"
    }
    assert wanted - names == {"tracesift/engine/api.py"}  # it is the package's __init__.py
    assert {Path(name).parts[0] for name in names if ".dist-info" not in name} == {"tracesift"}


def test_the_documented_example_runs_beside_the_callers_own_modules(python):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL)
    own = ", ".join(OWN_MODULES)
    printed = python(f"import engine\n{example}\nimport {own}\nprint({{each.OWNER for each in ({own})}})")
    assert "Agent loops on find_parcel" in printed
    assert "1 conversations have a failed turn" in printed
    assert printed.endswith("{'the caller'}\n")


def test_options_errors_and_frames(python):
    printed = python("""
import datetime, json, pathlib, pandas, tracesift

def error(call):
    try:
        call()
    except tracesift.TracesiftError as failure:
        return str(failure)

project = tracesift.open("shop")
print(json.dumps({
    "absent": error(project.traces),
    "added": project.load(pathlib.Path("exports/one.jsonl"))["added"],
    "no file": error(lambda: project.load("nothing.jsonl")),
    "no option": error(lambda: project.traces(colour="red")),
    "no ids": error(lambda: project.traces(id=[])),
    "clean": len(project.traces(error=False, tool=["find_parcel", "book"], since=datetime.datetime(2026, 1, 1))),
    "dash": project.trace("-late")["id"],
    "year": int(project.traces().to_pandas().started_at.dt.year.max()),
    "frames": [len(pandas.DataFrame(project.traces(limit=2))), len(project.issues().to_pandas())],
}))""")
    found = json.loads(printed)
    assert "no project named 'shop'" in found.pop("absent")
    assert "nothing.jsonl" in found.pop("no file")
    assert "--colour" in found.pop("no option")
    assert "at least one" in found.pop("no ids")
    assert found == {"added": 9, "clean": 8, "dash": "-late", "year": 2026, "frames": [2, 0]}


def test_the_command_works_from_the_wheel(installed, python, tmp_path):
    done = subprocess.run(
        [installed / "tracesift", "import", "exports", "--json"], cwd=tmp_path, capture_output=True
    )
    assert json.loads(done.stdout)["added"] == 9
