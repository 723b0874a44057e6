"""`tracesift run` and `tracesift runs`."""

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
        from engine.runs.hosted import estimate_run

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


@runs.command()
@click.argument("run_id", metavar="ID", type=int)
@project_command
def calls(terminal: Terminal, run_id: int) -> None:
    """List a run's model calls. With --json, each has its prompt and reply."""
    from msgspec.structs import asdict

    from store import model_calls
    from store import runs as stored_runs

    db = terminal.open()
    stored_runs.get(db, run_id)
    terminal.table(
        map(asdict, model_calls.of_run(db, run_id)),
        ["called_at", "purpose", "model", "input_tokens", "output_tokens", "failure", "reply"],
        empty="This run called no hosted model.",
    )
