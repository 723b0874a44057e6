from store import trajectories
from tests.support.board import raised, run_board


def test_triage_from_the_command_line(db, tracesift):
    (first, keys), (second, _) = raised(db, "a"), raised(db, "b")
    names = list(trajectories.ids(db, keys).values())
    assert tracesift("issues", "tag", second, "backend")[0]["tags"] == ["backend"]
    assert tracesift("issues", "merge", first, "--into", second)[0]["merged_into"] == second
    (listed,) = tracesift("issues", "list")
    assert (listed["id"], listed["count"], listed["traces"][:3]) == (second, 6, names)
    assert tracesift("issues", "split", second, names[0], "--name", "Apart")[0]["traces"] == names[:1]
    assert tracesift("issues", "remove-evidence", second, names[1])[0]["count"] == 4
    assert tracesift("issues", "flag", 3, names[1], "--turn", 3)[0]["count"] == 2
    assert {row["id"]: row["turns"] for row in tracesift("issues", "evidence", 3)} == {
        names[0]: [2],
        names[1]: [3],
    }
    assert (
        "The Agent Overview learned: Do not report"
        in tracesift.run("issues", "close", 3, "--reason", "incorrect").stdout
    )
    assert tracesift("issues", "undo") == [{"message": "Undid: Closed #3 as incorrect."}]
    assert tracesift("issues", "log", 3)[-1]["summary"] == "Closed #3 as incorrect (undone)"
    assert {"evaluator", "examples", "traces"} <= tracesift("issues", "show", second)[0].keys()
    assert "no issue 9" in tracesift.error("issues", "show", 9)


def test_an_issue_made_and_described_by_hand(db, tracesift):
    tracesift("issues", "create", "Rude", "--category", "flawed_plan")
    for command in (
        ["rename", 1, "Curt"],
        ["describe", 1, "Too short."],
        ["comment", 1, "Seen twice."],
        ["severity", 1, "high"],
        ["category", 1, "task_evasion"],
        ["status", 1, "fixing"],
    ):
        tracesift("issues", *command)
    markdown = tracesift("issues", "markdown", 1)[0]["markdown"]
    assert markdown.startswith("# #1 Curt\n\nFixing · high severity · Task evasion")
    assert "Too short." in markdown
    assert "Seen twice." in markdown


def test_the_overview_from_the_command_line(db, tracesift, tmp_path):
    raised(db)
    (shown,) = tracesift("overview", "show")
    tracesift("overview", "onboard", "--expected", "Repeated calls to get_status are normal polling")
    (file := tmp_path / "overview.md").write_text(shown["markdown"] + "\nA note of mine.\n")
    (saved,) = tracesift("overview", "edit", file, "--base", shown["revision"])
    assert "A note of mine." in saved["markdown"]
    assert "+A note of mine." in tracesift("overview", "diff", saved["revision"])[0]["diff"]
    run_board(db)
    assert len(tracesift("overview", "suppressed")) == 3
    assert "A note of mine." not in tracesift("overview", "restore", 1)[0]["markdown"]
    assert len(tracesift("overview", "revisions")) == 5
    (action,) = tracesift("issues", "tag", 1, "later")[0]["actions"]
    tracesift("overview", "preference", action, "off")
    assert [(row["effect"], row["on"]) for row in tracesift("overview", "preferences")] == [("tag", False)]
