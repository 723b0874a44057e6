"""A detector is one file."""

import ast
import json
import re
import shutil
import subprocess

import pytest

from engine.runs.run import run
from engine.runtime.jobs import Progress
from engine.screening.registry import DETECTORS
from store import findings
from tests.support.builders import agent, conversation, step, stored, user
from tests.support.paths import COMMAND, ROOT

FOLDER = "engine/screening/detectors"


def test_the_documented_detector_reaches_an_existing_project_its_evaluators_and_search(db, tmp_path):
    chats = [
        conversation(
            f"c{n}", user(f"Print label {n}."), step("print_label", latency_ms=ms), agent("Here it is.")
        )
        for n, ms in enumerate([45_000] * 3 + [200] * 9)
    ]
    stored(db, *chats)
    assert run(db, Progress()).created == []
    for package in ("engine", "store"):
        shutil.copytree(ROOT / package, tmp_path / package)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/new-detector.md").read_text(), re.DOTALL)
    (tmp_path / FOLDER / "slow_tool.py").write_text(example)

    def tracesift(*arguments):
        output = subprocess.check_output([*COMMAND, *arguments, "--json"], cwd=tmp_path)
        return [json.loads(line) for line in output.splitlines()]

    assert {row["id"] for row in tracesift("search", "a tool was slow")} == {"c0", "c1", "c2"}
    assert tracesift("run")[0]["read"] == 12
    (issue,) = tracesift("issues", "list")
    assert (issue["name"], sorted(issue["traces"])) == ("print_label keeps users waiting", ["c0", "c1", "c2"])
    (evaluator,) = tracesift("evaluators", "list")
    assert (evaluator["caught"], evaluator["false_alarms"]) == (3, 0)
    assert "where the tool is print_label" in evaluator["checks"][0]["description"]

    run(db, Progress())  # here the detector is gone again
    assert findings.load(db) == []


@pytest.mark.parametrize("name", DETECTORS)
def test_a_detector_names_the_others_whose_code_it_uses(name):
    imported = set()
    for node in ast.walk(ast.parse((ROOT / FOLDER / f"{name}.py").read_text())):
        if isinstance(node, ast.ImportFrom):
            paths = [f"{node.module}.{alias.name}".split(".") for alias in node.names]
            imported |= {path[3] for path in paths if path[:3] == FOLDER.split("/")}
    assert imported == {used.name for used in DETECTORS[name].uses}


def test_the_docs_list_every_detector():
    listed = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/detectors.md").read_text(), re.MULTILINE)
    assert sorted(listed) == sorted(DETECTORS)
