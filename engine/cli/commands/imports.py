"""`tracesift import` and `tracesift imports`."""

from pathlib import Path

import click

from engine.cli.group import cli, project_command
from engine.cli.terminal import Terminal
from store.errors import TracesiftError


@cli.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@project_command
def import_(terminal: Terminal, paths: tuple[Path, ...]) -> None:
    """Import trace exports: files, folders or archives, in any supported format."""
    from msgspec import to_builtins
    from msgspec.structs import asdict

    from engine.ingest import summary
    from engine.runs.imports import import_paths

    with terminal.progress() as progress:
        report = import_paths(terminal.open(create=True), paths, progress)
    problems = summary.problem_lines(report)
    failure = summary.nothing_taken(report)
    for line in problems[1:] if failure else problems:
        terminal.note(line)
    if failure:
        raise TracesiftError(failure)
    row = asdict(report) | {"files": to_builtins(report.files)}
    terminal.show(row, "\n".join([*summary.file_lines(report), summary.headline(report)]))


@cli.group()
def imports() -> None:
    """List past imports, and undo one."""


@imports.command("list")
@project_command
def list_imports(terminal: Terminal) -> None:
    """List imports, newest first."""
    from msgspec import to_builtins
    from msgspec.structs import asdict

    from store.imports import history

    terminal.table(
        (
            asdict(report) | {"files": to_builtins(report.files), "state": report.state}
            for report in history(terminal.open())
        ),
        ["id", "imported_at", "added", "updated", "unchanged", "rejected", "state", "source"],
        empty="No imports yet. Run `tracesift import PATH`.",
    )


@imports.command()
@click.argument("import_id", metavar="ID", type=click.IntRange(1, 2**31 - 1))
@project_command
def undo(terminal: Terminal, import_id: int) -> None:
    """Take out what an import brought. What other imports also brought stays."""
    from msgspec.structs import asdict

    from engine.ingest.undo import undo_import

    done = undo_import(terminal.open(), import_id)
    terminal.show(
        asdict(done),
        f"Conversations: {done.removed:,} removed, {done.reverted:,} put back as they were, "
        f"{done.kept:,} kept because another import also has them.",
    )
