"""`tracesift run`, `runs` and `calls`."""

from typing import TYPE_CHECKING

import click

from engine.cli.filter_options import filter_options
from engine.cli.group import cli, judge_option, project_command
from engine.cli.terminal import Terminal
from store.vocabulary import JudgeName

if TYPE_CHECKING:
    from store.records.filters import Filters


@cli.command("run")
@judge_option
@click.option(
    "--batch", is_flag=True, help="Screen through Claude's Message Batches: half the price, but slow."
)
@click.option("--estimate", is_flag=True, help="Only say what a hosted run would cost. Nothing is sent.")
@filter_options
@project_command
def run_command(
    terminal: Terminal, judge: JudgeName | None, batch: bool, estimate: bool, filters: "Filters | None"
) -> None:
    """Screen what is new or changed, or what the filters choose, and update the issues."""
    from engine.judges.choice import chosen_judge
    from engine.runs.run import run
    from engine.runs.summary import summarise

    db = terminal.open()
    if estimate:
        from engine.runs.hosted_stages import estimate_run

        text = estimate_run(db, chosen_judge(db, judge), filters, batch)
        terminal.show({"estimate": text}, text)
        return
    with terminal.progress() as progress:
        record = run(db, progress, judge, filters, batch)
    terminal.show(record.model_dump(), summarise(record))


@cli.group()
def runs() -> None:
    """Look at past runs."""


@runs.command("list")
@project_command
def list_runs(terminal: Terminal) -> None:
    """List runs, the latest first."""
    from engine.runs.run import run_history
    from engine.runs.summary import summarise

    rows = [record.model_dump() | {"summary": summarise(record)} for record in run_history(terminal.open())]
    terminal.table(rows, ["id", "started_at", "judge", "status", "summary"], empty="No runs yet.")


@cli.command()
@click.option("--run", "run_id", type=int, metavar="ID", help="Those of this run, in order.")
@click.option(
    "--limit", type=click.IntRange(0, 2**31), default=50, show_default=True, help="At most this many."
)
@project_command
def calls(terminal: Terminal, run_id: int | None, limit: int) -> None:
    """List the latest calls to hosted models. With --json, their prompts and replies too."""
    from msgspec.structs import asdict

    from store import model_calls

    db = terminal.open()
    terminal.table(
        map(asdict, model_calls.of_run(db, run_id, limit) if run_id else model_calls.latest(db, limit)),
        ["called_at", "purpose", "model", "input_tokens", "output_tokens", "failure"],
        empty="No hosted model was called.",
    )
