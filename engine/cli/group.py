"""The root command, and what every command below it shares.

Command modules import the engine inside their functions, so that `tracesift --help` is instant.
"""

import functools
from collections.abc import Callable
from typing import Any

import click

from engine.cli.terminal import Terminal
from store.vocabulary import JUDGE_NAMES

Command = Callable[..., Any]


@click.group()
@click.version_option(package_name="tracesift")
def cli() -> None:
    """Find, search and fix the recurring failures in an AI agent's traces.

    With no command, starts the app.
    """


def project_command(command: Command) -> Command:
    """Add --project and --json. The command gets them as its first argument, a Terminal."""

    @click.option("--project", metavar="NAME", help="The project to use, if not the default one.")
    @click.option("--json", "as_json", is_flag=True, help="Print JSON Lines, and nothing else, on stdout.")
    @functools.wraps(command)
    def run(project: str | None, as_json: bool, **arguments: Any) -> Any:
        return command(Terminal(project, as_json), **arguments)

    return run


judge_option = click.option(
    "--judge",
    type=click.Choice(JUDGE_NAMES),
    help="What reads trajectories, if not the project's choice. A hosted judge is sent trace text.",
)
