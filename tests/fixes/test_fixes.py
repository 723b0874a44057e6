import pytest

from engine.fixes import fixes, repository
from engine.fixes.branches import create_branch
from engine.issues import triage
from engine.runs.proposals import propose
from engine.runtime.jobs import Progress
from store import fixes as stored_fixes
from store import settings
from store.errors import TracesiftError
from store.references import remove_trajectories
from tests.support.claude_stand_in import cut_off, tool_results_of, use_tool
from tests.support.shop import START, agent_repository, git
from tests.support.stand_in import in_turn

EDIT = use_tool("edit_file", path="agent/prompt.txt", old_text="Be brief", new_text="Look once. Be brief")
REPORT = {"title": "Look a parcel up once", "reasoning": "The prompt set no limit."}


@pytest.fixture
def repo(tmp_path):
    return agent_repository(tmp_path / "shop")


@pytest.fixture
def hosted(db, repo, claude):
    settings.update(db, judge="claude")
    repository.connect(db, str(repo))
    claude.script = in_turn(use_tool("search_files", text="be brief"), EDIT, REPORT)
    return claude


def test_tag_diff_apply_and_the_branch_holds_the_change(issue, repo, hosted, tracesift):
    (repo / "README.md").write_text("staged\n")
    git(repo, "add", "README.md")
    (repo / "agent/prompt.txt").write_text("unsaved\n")
    untouched = [repo / ".git/index", repo / ".git/HEAD", repo / "README.md", repo / "agent/prompt.txt"]
    before = [path.read_bytes() for path in untouched], git(repo, "rev-parse", "HEAD")
    tracesift("issues", "tag", issue, "needs_fix")
    (fix,) = tracesift("fixes", "show", "--issue", issue)
    assert "+Look once. Be brief and kind." in fix["diff"]
    assert fix["reasoning"] == REPORT["reasoning"]
    assert "agent/prompt.txt:2:" in tool_results_of(hosted.requests[-1])[0]
    branches = {tracesift("fixes", "apply", "--issue", issue)[0]["branch"] for _ in range(2)}
    assert branches == {f"tracesift/issue-{issue}"}
    assert git(repo, "diff", "--name-only", "main", *branches) == "agent/prompt.txt"
    assert "Look once." in git(repo, "show", f"tracesift/issue-{issue}:agent/prompt.txt")
    assert ([path.read_bytes() for path in untouched], git(repo, "rev-parse", "HEAD")) == before


def test_no_existing_branch_is_moved(db, issue, repo, hosted):
    head = git(repo, "rev-parse", "main")
    fixes.propose_fix(db, issue, Progress())
    assert fixes.apply_fix(db, issue, "main").branch == "main-2"
    assert git(repo, "rev-parse", "main") == head


def test_a_remote_gets_the_branch_by_a_push(db, issue, repo, hosted):
    diff = fixes.propose_fix(db, issue, Progress()).diff
    remote = repository.Repository(repo.as_uri())
    assert [create_branch(remote, name, diff, "Fix", START) for name in ("fix", "fix", "main")] == [
        "fix",
        "fix",
        "main-2",
    ]
    assert "Look once." in git(repo, "show", "fix:agent/prompt.txt")


def test_a_diff_that_no_longer_fits_makes_no_branch(db, issue, repo, hosted):
    fixes.propose_fix(db, issue, Progress())
    (repo / "agent/prompt.txt").write_text("Rewritten.\n")
    git(repo, "commit", "--all", "--message=Rewrite")
    with pytest.raises(TracesiftError, match="no longer fits"):
        fixes.apply_fix(db, issue)
    assert git(repo, "branch", "--format=%(refname:short)") == "main"


def test_no_hook_or_configured_program_runs(db, issue, repo, hosted, tmp_path, monkeypatch):
    program, ran = tmp_path / "program", tmp_path / "ran"
    program.write_text(f"#!/bin/sh\ntouch {ran}\n")
    program.chmod(0o755)
    (repo / ".gitattributes").write_text("* filter=mine diff=mine\n")
    git(repo, "add", ".")
    git(repo, "commit", "--message=Add attributes")
    for hook in ("reference-transaction", "post-index-change", "post-checkout", "pre-receive", "pre-commit"):
        (repo / ".git/hooks" / hook).symlink_to(program)
    names = ("core.fsmonitor", "filter.mine.clean", "filter.mine.smudge", "diff.mine.textconv", "gpg.program")
    for name in names:
        git(repo, "config", name, str(program))
        git(repo, "config", "--file", tmp_path / "global", name, str(program))
    git(repo, "config", "commit.gpgSign", "true")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "global"))
    fixes.propose_fix(db, issue, Progress())
    assert fixes.apply_fix(db, issue).branch
    assert not ran.exists()


def test_the_tools_stay_inside_the_clone(db, repo, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "private.txt").write_text("private words")
    for name, target in (
        ("out", outside),
        ("file", outside / "private.txt"),
        ("meta", "../.git"),
        ("loop", "loop"),
    ):
        (repo / "agent" / name).symlink_to(target)
    git(repo, "add", ".")
    git(repo, "commit", "--message=Add links")
    repository.connect(db, str(repo))
    with repository.checkout(db) as clone:
        escapes = (
            "agent/out/private.txt",
            "agent/file",
            "agent/meta/config",
            ".git/config",
            ".GIT/x",
            "../x",
        )
        for path in (*escapes, str(outside / "private.txt"), "agent/out/new.txt", "agent/loop", "a\0b"):
            for use in (
                clone.read,
                clone.files,
                lambda p: clone.create(p, "x"),
                lambda p: clone.replace(p, "e", "x"),
            ):
                with pytest.raises(TracesiftError, match=r"outside|\.git|not a usable"):
                    use(path)
        assert clone.search("private words") == []
        assert clone.search("--help") == []
        assert clone.diff() == ""
    assert not clone.top.exists()
    assert [path.read_text() for path in outside.iterdir()] == ["private words"]


def test_a_subfolder_bounds_the_tools_and_a_new_file_is_in_the_diff(db, repo):
    git(repo, "branch", "next")
    repository.connect(db, str(repo), "next", "agent")
    with repository.checkout(db) as clone:
        assert clone.files() == ["prompt.txt", "tools.py"]
        clone.create("limits/retry.py", "TRIES = 1\n")
        assert "+++ b/agent/limits/retry.py" in clone.diff()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"location": "--version"}, "must be a folder"),
        ({"location": "ext::true"}, "must be a folder"),
        ({"location": "ssh://-v/x"}, "must be a folder"),
        ({"branch": "--version"}, "cannot name a git branch"),
        ({"branch": "absent"}, "not found"),
        ({"folder": ".."}, "outside"),
        ({"folder": "absent"}, "no folder"),
    ],
)
def test_a_bad_connection_is_refused_and_not_saved(db, repo, changes, message):
    with pytest.raises(TracesiftError, match=message):
        repository.connect(db, **{"location": str(repo)} | changes)
    assert settings.load(db).repository == ""


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("https://me:s3cret@git.example/shop.git?token=s3cret", "https://git.example/shop.git"),
        ("https://s3cret@git.example/shop.git", "https://git.example/shop.git"),
        ("ssh://git:s3cret@git.example:22/shop.git", "ssh://git@git.example:22/shop.git"),
        ("git@git.example:team/shop.git", "git@git.example:team/shop.git"),
    ],
)
def test_credentials_are_dropped_from_an_address(given, kept):
    assert repository.without_credentials(given) == kept


def test_with_no_key_the_fix_is_a_brief_that_points_into_the_repository(db, issue, repo):
    repository.connect(db, str(repo))
    assert fixes.on_tagged(db, issue, "later", Progress()) is None
    brief = fixes.on_tagged(db, issue, "needs_fix", Progress()).brief
    for part in ("again and again", "Where is parcel loop-3?", "must_not_repeat_call", "agent/prompt.txt:1:"):
        assert part in brief
    assert brief.index("agent/tools.py:4:") < brief.index("README.md:1:")
    assert "jo.doe" not in brief
    with pytest.raises(TracesiftError, match="no diff to apply"):
        fixes.apply_fix(db, issue)


def test_a_key_alone_sends_nothing(db, issue, hosted):
    settings.update(db, judge="local")
    assert fixes.propose_fix(db, issue, Progress()).kind == "brief"
    assert hosted.requests == []


def test_an_unfinished_agent_offers_no_diff(db, issue, hosted):
    hosted.script = in_turn(EDIT, cut_off())
    fix = fixes.propose_fix(db, issue, Progress())
    assert (fix.kind, fix.diff) == ("brief", "")
    assert "cut off" in fix.note


def test_a_run_makes_the_fix_of_a_tagged_issue_and_deletion_removes_its_quotes(db, issue):
    triage.tag(db, [issue], "needs_fix")
    propose(db, "local", Progress())
    remove_trajectories(db, stored_fixes.find(db, issue).trajectories[:1])
    assert stored_fixes.find(db, issue) is None


def test_a_merged_issue_shows_the_fix_that_was_proposed_for_it(db, issue):
    survivor = triage.create_issue(db, "Dithering", "flawed_plan", "low", {5: []}).id
    triage.merge(db, [issue], survivor)
    assert fixes.propose_fix(db, issue, Progress()) == fixes.get_fix(db, issue)


def test_connecting_a_subfolder_says_to_give_the_top(db, tmp_path):
    with pytest.raises(TracesiftError, match="not the top folder"):
        repository.connect(db, str(agent_repository(tmp_path / "nested") / "agent"))
