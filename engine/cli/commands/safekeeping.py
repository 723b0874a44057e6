"""`tracesift backup`, `restore` and `delete`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from engine.cli.filter_options import filter_options, time_or_age
from engine.cli.group import cli, project_command
from engine.cli.terminal import Terminal
from store.errors import TracesiftError

if TYPE_CHECKING:
    from datetime import datetime

    from store.records.filters import Filters


@cli.command()
@click.argument("path", default=".", type=click.Path())
@project_command
def backup(terminal: Terminal, path: str) -> None:
    """Save the whole project to a new file, or into a folder. The app may be running."""
    from engine.safekeeping.backups import save_backup

    db = terminal.open()
    if path.endswith(("/", os.sep)):  # a folder is meant, though there may be none yet
        Path(path).mkdir(parents=True, exist_ok=True)
    saved, label = save_backup(db, Path(path))
    terminal.show(
        {"path": (shown := click.format_filename(saved)), **label.model_dump()},
        f"Backed up {label.conversations:,} conversations to {shown}.",
    )


@cli.command()
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Destroy the project of that name, if there is one.")
@project_command
def restore(terminal: Terminal, path: Path, replace: bool) -> None:
    """Make a project from a backup, under its old name or under --project."""
    from engine.safekeeping.backups import restore_backup

    with terminal.progress() as progress:
        db, label = restore_backup(path, terminal.project, progress, replace=replace)
    terminal.show(
        label.model_dump() | {"project": db.name},
        f"Restored {label.conversations:,} conversations as project {db.name!r}.",
    )


@cli.command()
@click.argument("trajectory_ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--older-than", type=time_or_age, metavar="AGE", help="Those from before this age (90d) or ISO time."
)
@click.option("--all", "everything", is_flag=True, help="Every conversation.")
@click.option("--dry-run", is_flag=True, help="Only count them.")
@click.option("--yes", is_flag=True, help="Do not ask. Needed with filters, where there is no terminal.")
@filter_options
@project_command
def delete(
    terminal: Terminal,
    trajectory_ids: tuple[str, ...],
    older_than: "datetime | None",
    everything: bool,
    dry_run: bool,
    yes: bool,
    filters: "Filters | None",
) -> None:
    """Delete conversations for good, by id, filter or age, with everything that quotes them."""
    from engine.safekeeping.deletion import delete_conversations, select_conversations
    from store import erasure

    db = terminal.open()
    if not dry_run:
        erasure.finish(db)  # what an interrupted deletion left
    keys = select_conversations(db, filters, trajectory_ids, older_than, everything=everything)
    found = f"{len(keys):,} conversation{'' if len(keys) == 1 else 's'}"
    if dry_run:
        terminal.show({"matched": len(keys), "deleted": 0}, f"This would delete {found}.")
        return
    if keys and not (yes or trajectory_ids):
        if not sys.stdin.isatty():
            raise TracesiftError(f"This would delete {found} for good. Add --yes to do so.")
        click.confirm(f"Delete {found} for good?", abort=True, err=True)
    with terminal.progress() as progress:
        delete_conversations(db, keys, progress)
    terminal.show({"matched": len(keys), "deleted": len(keys)}, f"Deleted {found}.")
