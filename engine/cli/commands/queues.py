"""`tracesift queues`."""

from typing import TYPE_CHECKING

import click

from engine.cli.group import cli, project_command
from engine.cli.shared_options import (
    conversations_argument,
    keys_of,
    require_source,
    source_options,
    yes_option,
)
from engine.cli.terminal import Terminal

if TYPE_CHECKING:
    from store.queues import ReviewVerdict
    from store.records.filters import Filters


@cli.group("queues")
def group() -> None:
    """Fill review queues, and give verdicts."""


@group.command("list")
@project_command
def list_queues(terminal: Terminal) -> None:
    """List the queues."""
    from store import queues

    terminal.table(
        queues.listing(terminal.open()), ["name", "conversations", "reviewed", "bad"], empty="No queues yet."
    )


@group.command()
@click.argument("name")
@project_command
def show(terminal: Terminal, name: str) -> None:
    """List a queue's conversations, with their verdicts."""
    from msgspec.structs import asdict

    from store import queues

    db = terminal.open()
    items = queues.items(db, name, list(queues.verdicts(db, name)))
    terminal.table(map(asdict, items), ["id", "verdict", "note", "request"], empty="The queue is empty.")


@group.command()
@click.argument("name")
@source_options
@project_command
def add(
    terminal: Terminal, name: str, search: str | None, everything: bool, filters: "Filters | None"
) -> None:
    """Add an issue's evidence, a search's matches or filtered conversations. Makes the queue if need be."""
    from engine.queues.queues import add_to_queue
    from engine.search.selection import select

    require_source(search, filters, everything)
    db = terminal.open()
    with terminal.progress() as progress:
        added = add_to_queue(db, name, list(select(db, filters, search, progress)))
    terminal.show({"name": name, "added": added}, f"Added {added:,} to {name}.")


@group.command()
@click.argument("name")
@click.argument("conversation")
@click.option(
    "--verdict", type=click.Choice(["good", "bad", "unsure"]), help="If not given, it stays as it is."
)
@click.option("--note", help="If not given, it stays as it is.")
@click.option("--clear", is_flag=True, help="Take the verdict and the note back.")
@project_command
def review(
    terminal: Terminal,
    name: str,
    conversation: str,
    verdict: "ReviewVerdict | None",
    note: str | None,
    clear: bool,
) -> None:
    """Give a conversation a verdict or a note. Both become its feedback."""
    from msgspec.structs import asdict

    from engine.queues import queues
    from store import trajectories

    db = terminal.open()
    key = trajectories.key_of(db, conversation)
    known = queues.item(db, name, key)
    given = (None, "") if clear else (verdict or known.verdict, known.note if note is None else note)
    item = queues.review(db, name, key, *given)
    terminal.show(asdict(item), f"{item.id}: {item.verdict or 'no verdict'}")


@group.command()
@click.argument("name")
@conversations_argument()
@project_command
def remove(terminal: Terminal, name: str, conversation_ids: tuple[str, ...]) -> None:
    """Take conversations out of a queue. Their feedback stays."""
    from store import queues

    db = terminal.open()
    queues.remove(db, name, keys_of(db, conversation_ids))
    left = len(queues.verdicts(db, name))
    terminal.show({"name": name, "conversations": left}, f"{name} now has {left:,}.")


@group.command()
@click.argument("name")
@yes_option("the queue")
@project_command
def delete(terminal: Terminal, name: str) -> None:
    """Delete a queue. The feedback that it gave stays."""
    from store import queues

    queues.delete(terminal.open(), name)
    terminal.show({"deleted": name}, f"Deleted {name}.")
