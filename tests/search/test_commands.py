import json

from store import datasets, queues, settings
from tests.support.builders import stored
from tests.support.searching import QUESTION, claude_finds_lost, shop, systemone_finds_lost


def test_search_lists_matches_or_everything_and_files_them(db, systemone, tracesift):
    stored(db, *shop(10))
    systemone.script = systemone_finds_lost
    asking = ("search", QUESTION, "--judge", "systemone")
    rows = tracesift(*asking, "--groups", "--to-dataset", "lost", "--to-queue", "look", "--to-issue", "Lost")
    assert [(row["id"], row["match"], row["turns"]) for row in rows] == [
        ("lost-5", True, [2]),
        ("lost-0", True, [2]),
    ]
    assert rows[0]["group"].startswith("track")
    assert (datasets.names(db), queues.names(db)) == (["lost"], ["look"])
    assert sorted(tracesift("issues", "list")[0]["traces"]) == ["lost-0", "lost-5"]
    assert [row["score"] for row in tracesift(*asking, "--all")] == [0.95] * 2 + [0.03] * 8


def test_a_saved_search_is_named_marked_asked_again_and_made_an_evaluator(db, systemone, tracesift):
    stored(db, *shop(10))
    systemone.script = systemone_finds_lost
    settings.update(db, judge="systemone")
    tracesift("search", QUESTION, "--error")
    [saved] = tracesift("searches", "list")
    assert (saved["filters"], saved["matches"]) == ({"error": True}, 2)
    tracesift("searches", "rename", saved["id"], "Lost parcels")
    tracesift("searches", "mark", QUESTION, "lost-5", "--as", "no-match")
    assert [row["id"] for row in tracesift("searches", "run", saved["id"])] == ["lost-0"]
    [made] = tracesift("searches", "evaluator", saved["id"])
    [issue] = tracesift("issues", "show", made["issue"])
    assert (issue["name"], issue["traces"], len(systemone.requests)) == ("Lost parcels", ["lost-0"], 2)
    tracesift("searches", "delete", saved["id"])
    assert "no saved search" in tracesift.error("searches", "run", saved["id"])


def test_at_the_cap_it_prints_what_it_found_and_fails_with_one_line(db, claude, tracesift):
    stored(db, *shop(50))
    claude.script = claude_finds_lost
    settings.update(db, spend_cap_usd=0.002)
    done = tracesift.run("search", QUESTION, "--judge", "claude", "--json")
    assert done.returncode == 1 and "spend cap" in done.stderr.splitlines()[-1]
    assert json.loads(done.stdout.splitlines()[0])["match"] and len(claude.requests) < 50


def test_without_a_key_it_says_which_to_set(db, tracesift):
    stored(db, *shop(1))
    assert "ANTHROPIC_API_KEY" in tracesift.error("search", QUESTION, "--judge", "claude")


def test_what_a_search_sent_can_be_read_back(db, systemone, tracesift):
    stored(db, *shop(1))
    tracesift("search", QUESTION, "--judge", "systemone")
    [call] = tracesift("calls")
    assert (call["purpose"], call["prompt"]) == ("search", systemone.requests[0]["state"])
