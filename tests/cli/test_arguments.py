import pytest

from store import trajectories
from tests.support.builders import conversation, stored, user


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["traces", "list", "--limit", "9" * 30], "too large"),
        (["traces", "list", "--metadata", "city=K\udcf6ln"], "not UTF-8"),
        (["traces", "show", "K\udcf6ln"], "not UTF-8"),
        (["settings", "set", "token_cap", "9" * 30], "token_cap"),
        (["watch", "--every", "5x"], "such as 30s"),
        (["clusters", "flow", "--cluster", "9"], "no cluster 9"),
    ],
)
def test_a_value_that_cannot_be_used_is_one_line(tracesift, arguments, says):
    assert says in tracesift.error(*arguments)


def test_an_empty_project_name_does_not_mean_the_default(tracesift, db):
    stored(db, conversation("one", user("Hello")))
    assert "needs a name" in tracesift.error("delete", "--all", "--yes", "--project", "")
    assert trajectories.count(db) == 1
