"""`tracesift traces`."""

from typing import TYPE_CHECKING

import click

from engine.cli.filter_options import filter_options
from engine.cli.group import cli, project_command
from engine.cli.terminal import Terminal

if TYPE_CHECKING:
    from store.records.filters import Filters


@cli.group()
def traces() -> None:
    """List, read and export trajectories."""


@traces.command("list")
@click.option("--limit", type=click.IntRange(0), help="At most this many.")
@filter_options
@project_command
def list_traces(terminal: Terminal, limit: int | None, filters: "Filters | None") -> None:
    """List trajectories, in start order."""
    from msgspec.structs import asdict

    from store import trajectories

    terminal.table(
        map(asdict, trajectories.summaries(terminal.open(), filters, limit=limit)),
        ["id", "started_at", "turn_count", "error_count", "request"],
        empty="No conversations match." if filters else "No conversations yet. Run `tracesift import PATH`.",
    )


@traces.command()
@click.argument("trajectory_id", metavar="ID")
@project_command
def show(terminal: Terminal, trajectory_id: str) -> None:
    """Print one trajectory."""
    from engine.text.trajectory_json import trajectory_as_json
    from engine.text.transcript import transcript
    from store import trajectories

    db = terminal.open()
    trajectory = trajectories.get(db, trajectories.key_of(db, trajectory_id))
    terminal.show(trajectory_as_json(trajectory), transcript(trajectory))


@traces.command()
@filter_options
@project_command
def export(terminal: Terminal, filters: "Filters | None") -> None:
    """Print whole trajectories as JSON Lines, in start order."""
    from engine.text.trajectory_json import trajectory_as_json
    from store import trajectories

    db = terminal.open()
    for batch in trajectories.batches(db, trajectories.keys(db, filters)):
        terminal.lines(map(trajectory_as_json, batch))
