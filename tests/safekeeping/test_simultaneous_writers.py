from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

from store import issues
from tests.support.chats import looping_chats, write_chats


def test_two_runs_at_once_give_the_board_of_one(tracesift, db, tmp_path):
    chats = write_chats(tmp_path / "chats.jsonl", looping_chats("a", datetime(2026, 1, 1)))
    tracesift("import", chats, "--project", "alone")
    tracesift("run", "--project", "alone")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: tracesift("import", chats), range(2)))
        list(pool.map(lambda _: tracesift("run"), range(3)))

    def board(*options):
        return [(issue["name"], issue["traces"]) for issue in tracesift("issues", "list", "--all", *options)]

    assert board() == board("--project", "alone")
    assert issues.list_issues(db)
