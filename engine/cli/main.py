"""The entry point: finds the commands, and turns errors into one line and exit 1."""

import gc
import importlib
import os
import pkgutil
import sys
from typing import NoReturn

import click

from engine.cli import commands
from engine.cli.group import cli
from store.errors import TracesiftError


def all_commands() -> click.Group:
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
    return cli


def main() -> None:
    gc.set_threshold(200_000)  # imports and runs make millions of objects and few cycles
    arguments = sys.argv[1:]
    if not arguments or arguments[0].partition("=")[0] in ("--host", "--port", "--project", "--json"):
        arguments.insert(0, "app")
    try:
        sys.exit(all_commands().main(arguments, prog_name="tracesift", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        _fail(error.format_message())
    except click.Abort:
        _fail("Stopped. What was finished is saved.")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails too
    except (TracesiftError, OSError) as error:
        _fail(str(error))


def _fail(message: str) -> NoReturn:
    from engine.cli.terminal import printable

    click.echo(f"Error: {' '.join(printable(message).split())}", err=True)
    sys.exit(1)
