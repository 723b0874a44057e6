"""`tracesift overview`."""

from typing import TextIO

import click

from engine.cli.group import cli, project_command
from engine.cli.terminal import Terminal

revision_argument = click.argument("number", metavar="REVISION", type=click.IntRange(0))
remove_option = click.option("--remove", is_flag=True, help="Remove the line instead.")


@cli.group()
def overview() -> None:
    """Read and edit the Agent Overview, and its preferences."""


@overview.command()
@click.option("--revision", "number", type=click.IntRange(0), help="An earlier revision.")
@project_command
def show(terminal: Terminal, number: int | None) -> None:
    """Print the Agent Overview as Markdown."""
    from engine.overview.document import read

    shown = read(terminal.open(), number)
    terminal.show({"markdown": shown.markdown, "revision": shown.number}, shown.markdown.rstrip())


@overview.command()
@click.argument("file", type=click.File(encoding="utf-8-sig", errors="replace"), required=False)
@click.option("--base", type=click.IntRange(0), help="The revision that FILE began as, if not the latest.")
@project_command
def edit(terminal: Terminal, file: TextIO | None, base: int | None) -> None:
    """Save FILE (- for stdin) as the Overview, or open your editor. Changes made since the base are kept."""
    import sys

    from engine.overview.document import read, save_edit

    if not file and not sys.stdin.isatty():
        raise click.UsageError("Name a file to save as the Overview, or - for stdin.")
    db = terminal.open()
    start = read(db, base)
    if (markdown := file.read() if file else click.edit(start.markdown, extension=".md")) is not None:
        save_edit(db, markdown, start)
    _report(terminal)


@overview.command()
@click.argument("line")
@remove_option
@project_command
def watch(terminal: Terminal, line: str, remove: bool) -> None:
    """Add a line under "Watch for". Runs ask it of the conversations."""
    from engine.overview.document import add_items, remove_item

    if remove:
        remove_item(terminal.open(), "watch", line)
    else:
        add_items(terminal.open(), "watch", [line])
    _report(terminal)


@overview.command()
@click.argument("line")
@remove_option
@project_command
def expect(terminal: Terminal, line: str, remove: bool) -> None:
    """Add a line under "Expected". Runs suppress the findings that it describes."""
    from engine.overview.document import add_items, remove_item

    if remove:
        remove_item(terminal.open(), "expected", line)
    else:
        add_items(terminal.open(), "expected", [line])
    _report(terminal)


@overview.command()
@click.option("--purpose", default="", help="What the agent does.")
@click.option("--context", default="", help="Who uses it, and what matters most.")
@click.option("--watch", default="", help="What every run should watch for, one a line.")
@click.option("--expected", default="", help="What looks wrong but is normal, one a line.")
@project_command
def onboard(terminal: Terminal, **answers: str) -> None:
    """Answer the onboarding questions. All are optional."""
    from engine.overview.onboarding import save_answers

    save_answers(terminal.open(), answers)
    _report(terminal)


@overview.command()
@project_command
def revisions(terminal: Terminal) -> None:
    """List the revisions, the latest first."""
    from msgspec.structs import asdict

    from store.overview import revisions

    terminal.table(
        map(asdict, revisions(terminal.open())),
        ["number", "made_at", "author", "note"],
        empty="No revisions yet. The first run writes one.",
    )


@overview.command()
@revision_argument
@project_command
def diff(terminal: Terminal, number: int) -> None:
    """Print what a revision changed."""
    from engine.overview.document import diff

    text = diff(terminal.open(), number)
    terminal.show({"diff": text}, text)


@overview.command()
@revision_argument
@project_command
def restore(terminal: Terminal, number: int) -> None:
    """Bring back a revision's text, as a new revision."""
    from engine.overview.refresh import restore

    restore(terminal.open(), number)
    _report(terminal)


@overview.command()
@project_command
def preferences(terminal: Terminal) -> None:
    """List what triage has taught, with the cause of each."""
    from engine.overview.preferences import list_preferences

    rows = [
        {"id": p.id, "on": p.on, "effect": p.effect, "issue": p.issue.id, "rule": p.rule(), "cause": p.cause}
        for p in list_preferences(terminal.open())
    ]
    terminal.table(rows, ["id", "on", "cause", "rule"], empty="No preferences yet. Triage adds them.")


@overview.command()
@click.argument("preference_id", metavar="ID", type=int)
@click.argument("state", type=click.Choice(["on", "off"]))
@project_command
def preference(terminal: Terminal, preference_id: int, state: str) -> None:
    """Switch a preference on or off, from the next run."""
    from engine.issues.triage import switch_preference

    switch_preference(terminal.open(), preference_id, on=state == "on")
    terminal.show({"id": preference_id, "on": state == "on"}, f"Preference {preference_id} is {state}.")


@overview.command()
@project_command
def suppressed(terminal: Terminal) -> None:
    """List the findings that the last run held back, and why."""
    from store import suppressions, trajectories

    db = terminal.open()
    held = suppressions.load(db)
    ids = trajectories.ids(db, [entry.trajectory for entry in held])
    rows = [
        {
            "id": ids.get(entry.trajectory),
            "reason": entry.reason,
            "line": entry.line,
            "preference": entry.preference,
        }
        for entry in held
    ]
    terminal.table(rows, ["id", "line", "preference", "reason"], empty="The last run suppressed nothing.")


def _report(terminal: Terminal) -> None:
    from engine.overview.document import read

    saved = read(terminal.open())
    terminal.show(
        {"markdown": saved.markdown, "revision": saved.number},
        f"The Agent Overview is at revision {saved.number}.",
    )
