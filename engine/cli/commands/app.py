"""`tracesift app` and `tracesift demo`."""

from collections.abc import Callable
from contextlib import suppress

import click

from engine.cli.group import Command, cli, project_command
from engine.cli.terminal import Terminal


def address_options(command: Command) -> Command:
    port = click.option(
        "--port",
        type=click.IntRange(1, 65535),
        default=8501,
        show_default=True,
        help="The port to listen on.",
    )
    host = click.option(
        "--host",
        default="127.0.0.1",
        show_default=True,
        help="The address to listen on. Any other machine's access needs a login.",
    )
    return port(host(command))


@cli.command()
@address_options
@project_command
def app(terminal: Terminal, host: str, port: int) -> None:
    """Start the app."""
    _serve(terminal, host, port, prepare=lambda: terminal.project and terminal.open(create=True))


@cli.command()
@address_options
@project_command
def demo(terminal: Terminal, host: str, port: int) -> None:
    """Start the app on the sample, imported and analysed, in the project "demo"."""
    from engine.runs.demo import DEMO_PROJECT, prepare_demo

    terminal.project = terminal.project or DEMO_PROJECT

    def prepare() -> None:
        with terminal.progress() as progress:
            prepare_demo(terminal.open(create=True), progress)

    _serve(terminal, host, port, prepare)


def _serve(terminal: Terminal, host: str, port: int, prepare: Callable[[], object]) -> None:
    from app import serve

    def announce(url: str) -> None:
        terminal.show({"url": url}, f"Tracesift is at {url} (Ctrl+C stops it)")

    with suppress(KeyboardInterrupt):
        serve(host, port, terminal.project, prepare, announce)
