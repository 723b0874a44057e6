import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

from store import settings
from store.database import among
from store.errors import TracesiftError
from tests.support.paths import ROOT

COUNT_IN_ANOTHER_PROCESS = """
from engine.runtime.projects import open_project
db = open_project()
for _ in range(40):
    db.new_keys("shared")
"""


def test_threads_and_processes_write_at_once_and_lose_nothing(db):
    others = [subprocess.Popen([sys.executable, "-c", COUNT_IN_ANOTHER_PROCESS], cwd=ROOT) for _ in range(2)]

    def count_until_the_others_finish(_):
        taken = []
        while any(other.poll() is None for other in others):
            taken += db.new_keys("shared")
        return taken

    with ThreadPoolExecutor(3) as pool:
        taken = [key for keys in pool.map(count_until_the_others_finish, range(3)) for key in keys]
    assert [other.returncode for other in others] == [0, 0]
    assert len(set(taken)) == len(taken)
    assert db.new_keys("shared")[0] == len(taken) + 81


def test_a_failed_transaction_leaves_nothing(db):
    with pytest.raises(ZeroDivisionError), db.transaction():
        settings.update(db, concurrency=3)
        db.new_keys("things", 1 // 0)
    assert settings.load(db) == settings.Settings()


def test_a_file_from_a_newer_version_is_refused_untouched(db, tracesift):
    db.close()
    with duckdb.connect(db.path) as connection:
        connection.execute("INSERT INTO migrations VALUES ('999_future')")
    before = db.path.read_bytes()
    assert "newer Tracesift" in tracesift.error("traces", "list")
    assert db.path.read_bytes() == before


def test_a_file_that_is_no_project_is_refused_untouched(home, tracesift):
    home.mkdir()
    (home / "default.duckdb").write_text("notes " * 9000)
    assert "Cannot open" in tracesift.error("traces", "list")
    assert (home / "default.duckdb").read_text() == "notes " * 9000


@pytest.mark.parametrize("keys", [[], [3], list(range(0, 900, 3))])
def test_among_selects_just_those_keys(db, keys):
    assert db.column(f"SELECT range FROM range(1000) WHERE {among('range', keys)} ORDER BY 1") == keys


def test_a_bad_setting_is_named(db):
    with pytest.raises(TracesiftError, match="spend_cap_usd"):
        settings.update(db, spend_cap_usd=-1)
