import math
import os
import subprocess
import sys
import time

import psutil
import pytest

from engine.runtime import workers
from store.errors import TracesiftError
from tests.support.paths import ROOT


@pytest.fixture
def all_sent(monkeypatch):
    monkeypatch.setattr(workers, "spare_cores", lambda: 2)
    monkeypatch.setattr(workers._Pool, "room", lambda pool: 100)
    monkeypatch.setattr(workers._Pending, "take_back", lambda pending, work: False)


def test_results_keep_their_order_wherever_they_were_worked_out(all_sent):
    assert list(workers.spread(math.isqrt, [n * n for n in range(50)], lambda n: n % 3)) == list(range(50))


def test_one_core_needs_no_worker(monkeypatch):
    monkeypatch.setattr(workers, "spare_cores", lambda: 0)
    assert list(workers.spread(lambda n: os.getpid(), range(5))) == [os.getpid()] * 5


def test_a_workers_error_is_raised_here(all_sent):
    with pytest.raises(ValueError, match="nonnegative"):
        list(workers.spread(math.isqrt, [1, 4, -1]))


def test_a_worker_that_dies_gives_a_message(all_sent):
    with pytest.raises(TracesiftError, match="worker process was stopped"):
        list(workers.spread(exec, ["pass", "import os; os._exit(9)"]))


def test_a_killed_parent_leaves_no_worker_and_no_file(tmp_path):
    program = (
        "import itertools, time; from engine.runtime import workers; workers.spare_cores = lambda: 1\n"
        "for _ in workers.spread(time.sleep, itertools.repeat(0.01, 6000)): pass"
    )
    parent = psutil.Popen(
        [sys.executable, "-c", program],
        cwd=ROOT,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stderr=subprocess.DEVNULL,
    )
    while not list(tmp_path.glob("tracesift-work-*/[0-9]*")):
        assert parent.poll() is None
        time.sleep(0.01)
    children = parent.children()
    parent.kill()
    parent.wait()
    deadline = time.monotonic() + 30
    while any(map(_is_alive, children)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert children and not list(tmp_path.glob("tracesift-work-*"))


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
