"""Running git so that nothing in a repository can make it run a program."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from store.errors import TracesiftError

TIME_LIMIT_SECONDS = 300

# Settings on the command line win over a repository's own.
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.quotePath=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "push.gpgSign=false",
)
# Other GIT_ variables would point git at another repository or index, as they do inside a git hook.
_INHERITED = ("GIT_SSH", "GIT_SSL", "GIT_ASKPASS", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_EXEC_PATH")
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",  # nor can a partial clone then fetch through a program that it names
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}
TRANSPORTS = {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"}


class GitError(TracesiftError):
    pass


def git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    environment: Mapping[str, str] | None = None,
    allowed_exits: tuple[int, ...] = (0,),
) -> str:
    """Git's output. Only a call whose environment includes TRANSPORTS can reach another repository."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_INHERITED)
    }
    try:
        done = subprocess.run(
            ["git", *(part for setting in _SETTINGS for part in ("-c", setting)), *arguments],
            cwd=folder,
            input=stdin,
            capture_output=True,
            env={**inherited, **_ENVIRONMENT, **(environment or {})},
            timeout=TIME_LIMIT_SECONDS,
            start_new_session=True,  # with no terminal, ssh fails instead of waiting for a password
        )
    except FileNotFoundError:
        raise GitError("Git is not installed, and the repository connection needs it.") from None
    except subprocess.TimeoutExpired:
        raise GitError(f"git {arguments[0]} did not finish in {TIME_LIMIT_SECONDS} seconds.") from None
    if done.returncode not in allowed_exits:
        lines = done.stderr.decode(errors="replace").splitlines() or [f"exit {done.returncode}"]
        cause = next((line for line in lines if line.startswith(("fatal:", "error:"))), lines[-1])
        raise GitError(f"git {arguments[0]} failed: {cause.removeprefix('fatal: ').removeprefix('error: ')}")
    return done.stdout.decode(errors="replace")


def checked_branch(name: str) -> str:
    plain = name.isprintable() and not name.startswith("-")
    reference = f"refs/heads/{name}"
    arguments = ("check-ref-format", "--normalize", reference)
    if not plain or git(Path.cwd(), *arguments, allowed_exits=(0, 1)).strip() != reference:
        raise TracesiftError(f"{name!r} cannot name a git branch.")
    return name
