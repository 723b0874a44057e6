import subprocess
import sys

from tests.support.builders import conversation, stored, user
from tests.support.paths import ROOT


def test_help_loads_nothing_heavy():
    script = "import sys; from engine.cli.main import all_commands; all_commands(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert not {"duckdb", "pydantic", "numpy", "streamlit", "anthropic", "torch"} & set(loaded)


def test_a_mistyped_project_is_an_error(tracesift):
    tracesift("projects", "create", "billing")
    assert "Projects: billing" in tracesift.error("traces", "list", "--project", "biling")
    assert "cannot name a project" in tracesift.error("projects", "create", "../elsewhere")


def test_usage_errors_are_one_line_and_exit_1(tracesift):
    assert "neither an ISO time" in tracesift.error("traces", "list", "--since", "last week")


def test_trace_text_cannot_drive_the_terminal(db, tracesift):
    stored(db, conversation("a", user("\x1b[2Jhello")))
    for command in (["list"], ["show", "a"]):
        assert "\ufffd[2Jhello" in tracesift.run("traces", *command).stdout


def test_settings_round_trip(tracesift):
    tracesift("settings", "set", "spend-cap-usd", "2.5")
    assert tracesift("settings", "show")[0]["spend_cap_usd"] == 2.5


def test_deleting_a_project_needs_confirmation_and_leaves_nothing(home, tracesift):
    tracesift("projects", "create", "old")
    assert "--yes" in tracesift.error("projects", "delete", "old")
    tracesift("projects", "delete", "old", "--yes")
    assert list(home.iterdir()) == []


def test_a_repository_address_with_a_token_is_not_stored_as_a_setting(tracesift):
    address = "https://name:token@127.0.0.1/agent.git"
    assert "repository connect" in tracesift.error("settings", "set", "repository", address)
    assert tracesift("settings", "show")[0]["repository"] == ""


def test_a_time_out_of_range_is_refused_in_one_line(tracesift):
    assert "ISO time" in tracesift.error(
        "evaluators", "fixed", "--issue", 1, "--at", "0001-01-01T00:00+02:00"
    )
