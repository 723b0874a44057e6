import resource
import subprocess
import sys

import pytest

from benchmarks.crashes import EXTRA_SCENARIOS, SCENARIOS, run_trials
from tests.support.paths import COMMAND, ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the full disk needs prlimit")


def test_nothing_is_lost_to_a_kill_or_a_full_disk(tmp_path):
    names = SCENARIOS + EXTRA_SCENARIOS
    results = run_trials(tmp_path, 2 * len(names), 0, names, 100, print)
    assert [result for result in results if result["problem"]] == []
    assert any(result["interrupted"] for result in results)


@pytest.mark.parametrize("limit", [0, 5000])
def test_a_disk_that_fills_while_a_project_is_made_leaves_nothing_broken(tracesift, monkeypatch, limit):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    failed = subprocess.run(
        [*COMMAND, "traces", "list"],
        cwd=ROOT,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert failed.returncode == 1 and "Traceback" not in failed.stderr
    assert tracesift("traces", "list") == []
