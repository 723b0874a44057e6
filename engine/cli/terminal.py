"""What a command has to work with: its project, stdout for results, and stderr for progress."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click
import orjson

if TYPE_CHECKING:
    from engine.runtime.jobs import Progress
    from store.database import Database

Row = Mapping[str, Any]

CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
MAX_CELL_CHARS = 90
JSON_OPTIONS = orjson.OPT_NAIVE_UTC | orjson.OPT_UTC_Z | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS


def printable(text: str) -> str:
    """Trace text can hold escape sequences, which a terminal would obey."""
    return CONTROL_CHARACTERS.sub("\ufffd", text)


@dataclass
class Terminal:
    project: str | None
    as_json: bool

    def open(self, *, create: bool = False) -> "Database":
        from engine.runtime.projects import DEFAULT_PROJECT, open_project

        return open_project(self.project or DEFAULT_PROJECT, create=create)

    def show(self, row: Row, text: str) -> None:
        """One result: the row with --json, else the text."""
        if self.as_json:
            self.lines([row])
        else:
            click.echo(printable(text))

    def table(self, rows: Iterable[Row], columns: Sequence[str], empty: str) -> None:
        """Many results: whole rows with --json, else those columns, aligned."""
        if self.as_json:
            self.lines(rows)
            return
        cells = [[_cell(row[column]) for column in columns] for row in rows]
        if not cells:
            click.echo(empty)
            return
        cells.insert(0, [column.replace("_", " ").upper() for column in columns])
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        for line in cells:
            click.echo("  ".join(map(str.ljust, line, widths)).rstrip())

    def lines(self, rows: Iterable[Row]) -> None:
        sys.stdout.flush()
        sys.stdout.buffer.writelines(orjson.dumps(row, option=JSON_OPTIONS) + b"\n" for row in rows)
        sys.stdout.buffer.flush()

    def note(self, message: str) -> None:
        click.echo(printable(message), err=True)

    @contextmanager
    def progress(self) -> Iterator["Progress"]:
        """Notes go to stderr as they come; a live status line too, where that is a terminal."""
        from engine.runtime.jobs import Progress

        if not sys.stderr.isatty():
            yield Progress(on_note=self.note)
            return
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        console = Console(stderr=True)
        progress = Progress(on_note=lambda message: console.print(Text(printable(message))))
        with Live(
            console=console,
            get_renderable=lambda: Text(_status(progress)),
            transient=True,
            redirect_stdout=False,
        ):
            yield progress


def _status(progress: "Progress") -> str:
    count = f" {progress.done:,} of {progress.total:,}" if progress.total else ""
    cost = f" (${progress.spent_usd:.2f})" if progress.spent_usd else ""
    return f"{progress.stage}…{count}{cost}"


def _cell(value: Any) -> str:
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    elif isinstance(value, float):
        value = f"{value:.2f}"
    elif hasattr(value, "strftime"):
        value = f"{value:%Y-%m-%d %H:%M}"
    text = " ".join(printable("" if value is None else str(value)).split())
    return text if len(text) <= MAX_CELL_CHARS else f"{text[: MAX_CELL_CHARS - 1]}…"
