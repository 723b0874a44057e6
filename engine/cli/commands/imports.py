"""`tracesift import` and `tracesift imports`."""

from pathlib import Path

import click

from engine.cli.group import cli, project_command
from engine.cli.terminal import Terminal


@cli.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@project_command
def import_(terminal: Terminal, paths: tuple[Path, ...]) -> None:
    """Import trace exports: files, folders or archives, in any supported format."""
    from msgspec import to_builtins

    from engine.ingest.importer import import_paths

    with terminal.progress() as progress:
        report = import_paths(terminal.open(create=True), paths, progress)
    terminal.show(to_builtins(report), f"{report.added} added, {report.unchanged} unchanged.")
