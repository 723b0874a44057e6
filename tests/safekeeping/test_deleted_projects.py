import pytest

from engine.runtime.jobs import find_job, start_job
from engine.runtime.projects import delete_project, open_project, project_names
from store.errors import TracesiftError
from tests.support.builders import conversation, stored, user


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_process_that_had_a_deleted_project_open_writes_to_the_new_one(db, tracesift, by_hand):
    stored(db, conversation("old", user("Hello")))
    if by_hand:
        db.path.unlink()
    else:
        tracesift("projects", "delete", "default", "--yes")
    stored(open_project(), conversation("new", user("Hello again")))
    assert [row["id"] for row in tracesift("traces", "list")] == ["new"]


def test_what_still_holds_a_deleted_project_does_not_lock_its_namesake(db, tracesift):
    tracesift("projects", "delete", "default", "--yes")
    namesake = open_project()
    stored(namesake, conversation("new", user("Hello")))
    assert [each.value("SELECT count(*) FROM trajectories") for each in (db, namesake)] == [1, 1]


def test_a_new_project_inherits_nothing_that_was_remembered_of_its_namesake(db, tracesift):
    start_job(db, "search", lambda progress: "old matches").wait()
    assert find_job(open_project(), "search")
    tracesift("projects", "delete", "default", "--yes")
    tracesift("traces", "list")
    assert find_job(open_project(), "search") is None


@pytest.mark.parametrize("activity", ["run", "import", "watch"])
def test_a_project_is_not_deleted_under_running_work(db, activity):
    with db.exclusive(activity), pytest.raises(TracesiftError, match="still running"):
        delete_project("default")
    assert project_names() == ["default"]


def test_a_damaged_project_can_be_deleted(db, home):
    db.close()
    db.path.write_bytes(b"wreckage" * 4000)
    delete_project("default")
    assert list(home.iterdir()) == []
