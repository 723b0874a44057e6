import io
import subprocess
import sys
import threading
import zipfile

import pytest

from engine.issues import triage
from engine.runtime.jobs import Progress
from engine.runtime.projects import open_project, project_names
from engine.safekeeping.backups import LABEL_MEMBER, PROJECT_MEMBER, restore_backup, save_backup, write_backup
from store import issues, settings, trajectories
from store.errors import TracesiftError
from tests.support.builders import conversation, stored, user


@pytest.fixture
def backup(db, tmp_path):
    (first,) = stored(db, conversation("one", user("Hello")))
    triage.create_issue(db, "Rude greeting", "task_evasion", "low", {first.key: [0]})
    settings.update(db, spend_cap_usd=2)
    return save_backup(db, tmp_path)[0]


def ids(db):
    return [summary.id for summary in trajectories.summaries(db)]


def test_a_backup_made_while_the_project_is_open_restores_all_of_it(tracesift, db, backup, tmp_path):
    stored(db, conversation("two", user("Still only in the log")))
    (made,) = tracesift("backup", tmp_path / "second.zip")
    tracesift("restore", made["path"], "--project", "copy")
    for command in (("traces", "export"), ("issues", "list")):
        assert tracesift(*command, "--project", "copy") == tracesift(*command) != []
    assert settings.load(open_project("copy")).spend_cap_usd == 2


def test_neither_a_project_nor_a_file_is_overwritten_unasked(tracesift, db, backup):
    stored(db, conversation("two", user("Later")))
    assert "already a project" in tracesift.error("restore", backup)
    assert "already exists" in tracesift.error("backup", backup)
    assert "already exists" in tracesift.error("backup", db.path)
    assert ids(db) == ["one", "two"]


def test_replacing_shows_at_once_in_a_process_that_has_the_project_open(tracesift, db, backup):
    (later,) = stored(db, conversation("two", user("Later")))
    revision = trajectories.latest_revision(db)
    tracesift("restore", backup, "--replace")
    assert ids(db) == ["one"]
    assert trajectories.latest_revision(db) > revision
    assert stored(db, conversation("three", user("New")))[0].key > later.key


def test_a_project_that_no_longer_opens_can_be_replaced(db, backup):
    db.close()
    db.path.write_bytes(b"wreckage" * 4000)
    db.path.with_name(f"{db.path.name}.wal").write_bytes(b"wreckage")
    restore_backup(backup, None, Progress(), replace=True)
    assert [issue.name for issue in issues.list_issues(db)] == ["Rude greeting"]


def flipped(data):
    return data[: len(data) // 2] + bytes([data[len(data) // 2] ^ 1]) + data[len(data) // 2 + 1 :]


def holding(project):
    def rezip(data):
        with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
            archive.writestr(LABEL_MEMBER, zipfile.ZipFile(io.BytesIO(data)).read(LABEL_MEMBER))
            archive.writestr(PROJECT_MEMBER, project)
        return out.getvalue()

    return rezip


@pytest.mark.parametrize(
    "damage", [flipped, lambda data: data[:-30], lambda _: b"", holding(b"x"), holding(b"")]
)
def test_a_damaged_backup_is_refused_and_changes_nothing(db, backup, damage):
    stored(db, conversation("two", user("Later")))
    for name in ("default", "other"):
        with pytest.raises(TracesiftError, match="backup"):
            restore_backup(io.BytesIO(damage(backup.read_bytes())), name, Progress(), replace=True)
    assert (ids(db), project_names()) == (["one", "two"], ["default"])


def test_a_backup_from_a_newer_version_is_refused(db):
    db.execute("INSERT INTO migrations VALUES ('999_future')")
    write_backup(db, newer := io.BytesIO())
    with pytest.raises(TracesiftError, match="newer Tracesift"):
        restore_backup(newer, "other", Progress())
    assert project_names() == ["default"]


def test_backing_up_neither_loses_a_write_nor_drops_the_files_lock(db):
    writer = threading.Thread(target=lambda: [db.new_keys("test") for _ in range(200)])
    writer.start()
    for _ in range(3):
        write_backup(db, io.BytesIO())
    writer.join()
    assert db.new_keys("test")[0] == 201
    intruder = [sys.executable, "-c", "import duckdb, sys; duckdb.connect(sys.argv[1])", db.path]
    assert b"Could not set lock" in subprocess.run(intruder, capture_output=True).stderr


def test_a_path_that_ends_in_a_slash_is_a_folder_even_before_it_exists(tracesift, db, tmp_path):
    (made,) = tracesift("backup", f"{tmp_path}/nightly/")
    assert [str(path) for path in (tmp_path / "nightly").iterdir()] == [made["path"]]
