"""`tracesift pull` and `tracesift watch`."""

from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import click

from engine.cli.filter_options import time_or_age
from engine.cli.group import cli, judge_option, project_command
from engine.cli.terminal import Terminal
from store.errors import TracesiftError
from store.vocabulary import JudgeName

UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
LONGEST_INTERVAL = 31 * UNIT_SECONDS["d"]


def _interval(text: str) -> float:
    unit = UNIT_SECONDS.get(text[-1:])
    with suppress(ValueError):
        if 0 < (seconds := float(text[:-1]) * unit if unit else float(text)) <= LONGEST_INTERVAL:
            return seconds
    raise ValueError(f"{text!r} is not a time such as 30s, 5m or 1h, of at most 31 days.")


@cli.group()
def pull() -> None:
    """Fetch traces from a vendor."""


@pull.command("langsmith")
@click.argument("name", envvar="LANGSMITH_PROJECT")
@click.option("--since", type=time_or_age, metavar="TIME", help="Start from this ISO time or age (30d).")
@project_command
def pull_from_langsmith(terminal: Terminal, name: str, since: datetime | None) -> None:
    """Import the runs and feedback that are new in the LangSmith project NAME.

    Reads LANGSMITH_API_KEY, and LANGSMITH_ENDPOINT for another region or your own server.
    """
    from engine.live.langsmith_api import Credentials
    from engine.live.pull import pull_langsmith

    with terminal.progress() as progress:
        report = pull_langsmith(terminal.open(create=True), name, Credentials(), progress, since)
    terminal.show(asdict(report), str(report))


@cli.command()
@click.argument(
    "folders", metavar="[FOLDER]...", nargs=-1, type=click.Path(path_type=Path, resolve_path=True)
)
@click.option("--langsmith", metavar="NAME", default="", help="Also pull this LangSmith project.")
@click.option("--every", type=_interval, default="5m", metavar="TIME", help="The pause between rounds (5m).")
@click.option("--once", is_flag=True, help="Do one round and end, as for cron.")
@click.option("--batch", is_flag=True, help="Screen with Claude's Message Batches: half price, but slower.")
@judge_option
@project_command
def watch(
    terminal: Terminal,
    folders: tuple[Path, ...],
    langsmith: str,
    every: float,
    once: bool,
    batch: bool,
    judge: JudgeName | None,
) -> None:
    """Keep importing what is new, run, and post new or reopened issues to the project's webhook.

    With no source, it analyses what arrives in other ways, such as over OTLP.
    """
    from engine.live.watch import Watch
    from store.pulls import WatchPlan

    plan = WatchPlan(
        folders=list(map(str, folders)), langsmith_project=langsmith, every_seconds=every, batch=batch
    )
    with terminal.progress() as progress:
        for finished in Watch(terminal.open(create=True), plan, judge).rounds(progress):
            terminal.show(asdict(finished), str(finished))
            if once and finished.errors:
                raise TracesiftError(finished.errors[0])
            if once:
                return
