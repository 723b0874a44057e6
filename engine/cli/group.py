"""The root command, and what every command below it shares.

Command modules import the engine inside their functions, so that `tracesift --help` is instant.
"""

import functools
import re
from collections.abc import Callable
from typing import Any

import click

from engine.cli.terminal import Terminal
from store.vocabulary import JUDGE_NAMES

Command = Callable[..., Any]

LARGEST_NUMBER = 2**63 - 1
_UNDECODED = re.compile(r"[\ud800-\udfff]")  # how Python keeps an argument's stray bytes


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
        _check_values(click.get_current_context())
        return command(Terminal(project, as_json), **arguments)

    return run


def _check_values(context: click.Context) -> None:
    """Refuse what a project cannot hold, once for every command."""
    if context.params["project"] == "":  # such as a script's unset variable, which must not mean the default
        raise click.UsageError("--project needs a name.")
    for parameter in context.command.params:
        if not isinstance(parameter.type, click.Path):
            for value in _flattened(context.params.get(parameter.name or "")):
                if isinstance(value, int) and abs(value) > LARGEST_NUMBER:
                    raise click.BadParameter(f"{value} is too large.", context, parameter)
                if isinstance(value, str) and _UNDECODED.search(value):
                    raise click.BadParameter("It is not UTF-8 text.", context, parameter)


def _flattened(value: object) -> list[object]:
    return [item for part in value for item in _flattened(part)] if isinstance(value, tuple) else [value]


judge_option = click.option(
    "--judge",
    type=click.Choice(JUDGE_NAMES),
    help="What reads trajectories, if not the project's choice. A hosted judge is sent trace text.",
)
