"""Putting a diff on a new branch, with git's plumbing: no working tree, index or HEAD is involved."""

import itertools
import tempfile
from datetime import datetime
from pathlib import Path

from engine.fixes.git import TRANSPORTS, GitError, checked_branch, git
from engine.fixes.repository import Repository, cloned
from store.errors import TracesiftError

_AUTHOR = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Tracesift"), ("EMAIL", "tracesift@localhost"))
}


def create_branch(repository: Repository, name: str, diff: str, message: str, date: datetime) -> str:
    """Commit the diff on top of the connected branch. A taken name gets a number; returns the name used."""
    checked_branch(name)
    with cloned(repository) as clone:
        if not repository.is_local:
            commit = _commit(clone.top, clone.commit, diff, message, date)
            listed = git(clone.top, "ls-remote", "--heads", "origin", environment=TRANSPORTS)
            name, exists = _choose_name(name, listed, commit)
            if not exists:
                only_if_absent = f"--force-with-lease=refs/heads/{name}:"
                target = f"{commit}:refs/heads/{name}"
                git(clone.top, "push", "--quiet", only_if_absent, "origin", target, environment=TRANSPORTS)
            return name
    # A push would run the receiving repository's hooks, so a local one is written to directly.
    folder = Path(repository.location)
    commit = _commit(folder, clone.commit, diff, message, date)
    name, exists = _choose_name(name, git(folder, "show-ref", "--heads", allowed_exits=(0, 1)), commit)
    if git(folder, "symbolic-ref", "--quiet", "HEAD", allowed_exits=(0, 1)).strip() == f"refs/heads/{name}":
        raise TracesiftError(f"The branch {name!r} is checked out. Choose another name.")
    if not exists:
        git(folder, "update-ref", "--no-deref", f"refs/heads/{name}", commit, "")
    return name


def _commit(folder: Path, parent: str, diff: str, message: str, date: datetime) -> str:
    with tempfile.TemporaryDirectory(prefix="tracesift-index-") as scratch:
        own_index = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        git(
            folder,
            "read-tree",
            "--no-sparse-checkout",
            "--no-recurse-submodules",
            parent,
            environment=own_index,
        )
        try:
            git(
                folder, "apply", "--cached", "--whitespace=nowarn", stdin=diff.encode(), environment=own_index
            )
        except GitError as error:
            raise TracesiftError(
                f"The diff no longer fits the branch. Propose the fix again. ({error})"
            ) from error
        tree = git(folder, "write-tree", environment=own_index).strip()
    # With a fixed date, the same fix is the same commit, so that a repeated apply finds its own branch.
    dated = _AUTHOR | dict.fromkeys(
        ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{date:%Y-%m-%dT%H:%M:%S} +0000"
    )
    arguments = ("commit-tree", "--no-gpg-sign", "-p", parent, tree)
    return git(folder, *arguments, stdin=message.encode(), environment=dated).strip()


def _choose_name(name: str, listed_heads: str, commit: str) -> tuple[str, bool]:
    """The first name that is free or already holds this commit, and which of the two it is."""
    heads = {
        line.split()[1].removeprefix("refs/heads/"): line.split()[0] for line in listed_heads.splitlines()
    }
    candidates = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    chosen = next(candidate for candidate in candidates if heads.get(candidate, commit) == commit)
    return chosen, chosen in heads
