"""`tracesift repository` and `tracesift fixes`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from engine.cli.group import cli, judge_option, project_command
from engine.cli.shared_options import issue_option
from engine.cli.terminal import Terminal
from store.vocabulary import JudgeName

if TYPE_CHECKING:
    from store.records.fix import Fix


@cli.group("repository")
def repository_group() -> None:
    """Connect the agent's git repository."""


@repository_group.command()
@click.argument("location", metavar="PATH_OR_URL")
@click.option("--branch", default="", help="The branch to read, if not the default one.")
@click.option("--folder", default="", help="The subfolder that holds the agent.")
@project_command
def connect(terminal: Terminal, location: str, branch: str, folder: str) -> None:
    """Check that the repository can be cloned, and remember it. Credentials in a URL are dropped."""
    from dataclasses import asdict

    from engine.fixes import repository

    connected = repository.connect(terminal.open(), location, branch, folder)
    terminal.show(asdict(connected), f"Connected to {connected.location}.")


@repository_group.command()
@project_command
def disconnect(terminal: Terminal) -> None:
    """Forget the repository."""
    from engine.fixes import repository

    repository.disconnect(terminal.open())
    terminal.show({"location": None}, "No repository is connected.")


@cli.group("fixes")
def group() -> None:
    """Get a diff or a brief for an issue, and apply a diff."""


@group.command()
@issue_option
@judge_option
@project_command
def propose(terminal: Terminal, issue_id: int, judge: JudgeName | None) -> None:
    """Make a new fix: a diff with Claude and a repository, or else a brief for a coding agent."""
    from engine.fixes.fixes import propose_fix

    with terminal.progress() as progress:
        fix = propose_fix(terminal.open(), issue_id, progress, judge)
    _show(terminal, fix)


@group.command()
@issue_option
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="Also save the diff, or else the brief."
)
@project_command
def show(terminal: Terminal, issue_id: int, out: Path | None) -> None:
    """Print an issue's fix."""
    from engine.fixes.fixes import get_fix

    fix = get_fix(terminal.open(), issue_id)
    if out:
        out.write_bytes((fix.diff or fix.brief).encode())
    _show(terminal, fix)


@group.command()
@issue_option
@click.option("--branch", help="The new branch's name. Default: tracesift/issue-ID.")
@project_command
def apply(terminal: Terminal, issue_id: int, branch: str | None) -> None:
    """Commit the diff to a new branch, which is pushed if the repository is remote."""
    from engine.fixes.fixes import apply_fix

    fix = apply_fix(terminal.open(), issue_id, branch)
    terminal.show({"issue": issue_id, "branch": fix.branch}, f"The fix is on the branch {fix.branch}.")


def _show(terminal: Terminal, fix: "Fix") -> None:
    if fix.note:
        terminal.note(fix.note)
    text = "\n\n".join(filter(None, [fix.title, fix.reasoning, fix.diff or fix.brief]))
    terminal.show(fix.model_dump(exclude={"trajectories"}), text)
