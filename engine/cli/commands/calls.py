"""`tracesift calls`."""

import click

from engine.cli.group import cli, project_command
from engine.cli.terminal import Terminal


@cli.command()
@click.option("--limit", type=click.IntRange(0, 2**31), default=50, help="At most this many.")
@project_command
def calls(terminal: Terminal, limit: int) -> None:
    """List the latest calls to hosted models. With --json, their prompts and replies too."""
    from msgspec.structs import asdict

    from store import model_calls

    terminal.table(
        map(asdict, model_calls.latest(terminal.open(), limit)),
        ["called_at", "purpose", "model", "input_tokens", "output_tokens", "failure"],
        empty="No hosted model has been called in this project.",
    )
