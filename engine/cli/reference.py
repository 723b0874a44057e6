"""The command reference: `python -m engine.cli.reference > docs/commands.md`."""

import inspect
from collections.abc import Iterable, Iterator

import click

from engine.cli.filter_options import FilterOption
from engine.cli.main import all_commands

INTRODUCTION = """# Commands

This page is written by `python -m engine.cli.reference`. `tracesift` alone starts the app. In a checkout,
`./run COMMAND` is `tracesift COMMAND`.

Every command takes `--project NAME` and `--json`, which prints JSON Lines on stdout and nothing else there.
Progress and estimates go to stderr, and nothing prompts. Turn numbers are positions from 0, and times are UTC.

| Exit code | Meaning |
| --- | --- |
| 0 | Done, also where an import took some records and rejected others |
| 1 | An error, given in one line |
| 3 | `evaluate` or `datasets check` found a failure |

| Variable | Meaning |
| --- | --- |
| `TRACESIFT_HOME` | Where projects are kept. The default is the user's data folder. |
| `TRACESIFT_CACHE` | Where derived models are kept. The default is the user's cache folder. |
"""
SHARED_OPTIONS = ("project", "as_json")


def reference() -> str:
    commands = list(_leaves(all_commands(), "tracesift"))
    filters = {
        option.name: option for _, c in commands for option in c.params if isinstance(option, FilterOption)
    }
    parts = [
        INTRODUCTION,
        "## Filters\n\nCommands marked `[FILTERS]` take these. All that are given must hold.\n",
    ]
    return "\n".join([*parts, _table(filters.values()), *(_section(*command) for command in commands)])


def _leaves(command: click.Command, path: str) -> Iterator[tuple[str, click.Command]]:
    if isinstance(command, click.Group):
        for name in sorted(command.commands):
            yield from _leaves(command.commands[name], f"{path} {name}")
    else:
        yield path, command


def _section(path: str, command: click.Command) -> str:
    arguments = command.collect_usage_pieces(click.Context(command))[1:]
    filtered = ["[FILTERS]"] if any(isinstance(option, FilterOption) for option in command.params) else []
    own = [
        option
        for option in command.params
        if type(option) is click.Option and option.name not in SHARED_OPTIONS and not option.hidden
    ]
    heading = f"## `{' '.join([path, *arguments, *filtered])}`\n\n{inspect.cleandoc(command.help or '')}\n"
    return f"{heading}\n{_table(own)}" if own else heading


def _table(options: Iterable[click.Option]) -> str:
    records = (option.get_help_record(click.Context(all_commands())) or ("", "") for option in options)
    rows = (
        f"| `{flags}` | {' '.join(text.split())} |" for flags, text in (map(_in_cell, r) for r in records)
    )
    return "\n".join(["| Option | Meaning |", "| --- | --- |", *rows, ""])


def _in_cell(text: str) -> str:
    return text.replace("|", r"\|")


if __name__ == "__main__":
    print(reference(), end="")
