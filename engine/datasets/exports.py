"""A dataset as a file, in five formats. Personal data is masked unless that is turned off."""

import csv
import io
import itertools
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import msgspec

from engine.datasets.chat_lines import chat_messages, chat_tool
from engine.datasets.datasets import read
from engine.datasets.examples import Example
from engine.datasets.formats import ExportFormat
from engine.runtime.jobs import Progress
from engine.text.masking import Hide, Masker
from engine.text.trajectory_json import turn_as_json
from store import datasets
from store.database import Database
from store.errors import TracesiftError

Row = dict[str, Any]

COLUMNS = ("id", "request", "inputs", "assertions", "observed", "metadata")
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
PARQUET_GROUP_ROWS = 500


def example_id(example: Example) -> str:
    """Unlike a conversation's id, masking never changes it."""
    return f"example-{example.trajectory.key}"


def export(
    db: Database,
    name: str,
    export_format: ExportFormat,
    file: IO[bytes],
    progress: Progress,
    *,
    masked: bool = True,
) -> int:
    """Returns the number of examples written."""
    shape, write = _FORMATS[export_format]
    masker = Masker()
    progress.begin("Exporting", len(datasets.keys(db, name)))

    def rows() -> Iterator[Row]:
        for example in read(db, name):
            hide: Hide = masker.for_conversation(example.trajectory) if masked else lambda value: value
            metadata = {
                "example_id": example_id(example),
                "conversation_id": example.trajectory.id,
                "project": db.name,
                "dataset": name,
                "sources": example.sources,
                "issues": example.issues,
                "marked_turns": example.trajectory.positions(example.turns),
            }
            yield shape(example, hide(metadata), hide)
            progress.advance()

    write(rows(), file)
    return progress.done


def export_to_path(
    db: Database,
    name: str,
    export_format: ExportFormat,
    path: Path,
    progress: Progress,
    *,
    masked: bool = True,
) -> int:
    """A file that is there already is replaced only once the new one is whole."""
    path = path.resolve()
    if path.parent == db.path.parent and ".duckdb" in path.suffixes:
        raise TracesiftError(f"{path} is a project's own file. Export somewhere else.")
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise TracesiftError(f"Cannot write {path}: name a file in a folder that exists.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".tracesift-") as scratch:
        draft = Path(scratch, "export")
        with draft.open("wb") as file:
            count = export(db, name, export_format, file, progress, masked=masked)
        draft.replace(path)
    return count


def _row_as_json(example: Example, metadata: Row, hide: Hide) -> Row:
    observed = [turn_as_json(turn) for turn in example.trajectory.turns[example.length :]]
    return {**hide(example.as_json()), "observed": hide(observed), "metadata": metadata}


def _flat_row(example: Example, metadata: Row, hide: Hide) -> Row:
    row = _row_as_json(example, metadata, hide) | {"request": hide(example.trajectory.request)}
    return {c: row[c] if isinstance(row[c], str) else msgspec.json.encode(row[c]).decode() for c in COLUMNS}


def _langsmith_row(example: Example, metadata: Row, hide: Hide) -> Row:
    return {
        "inputs": {"messages": chat_messages(example.trajectory, example.length, hide)},
        "outputs": {"assertions": _assertions(example, hide)},
        "metadata": metadata,
    }


def _openai_row(example: Example, metadata: Row, hide: Hide) -> Row:
    """A conversation in which nothing is marked or asserted has no failure to leave out, so it stays whole."""
    length = example.length if example.turns or example.assertions else len(example.trajectory.turns)
    tools = [chat_tool(tool, hide) for tool in example.trajectory.tool_definitions]
    return {
        "id": metadata["conversation_id"],
        "messages": chat_messages(example.trajectory, length, hide),
        **({"tools": tools} if tools else {}),
        "metadata": metadata | {"assertions": _assertions(example, hide)},
    }


def _assertions(example: Example, hide: Hide) -> list[Row]:
    return [{"key": hide(a.key), "comment": hide(a.comment)} for a in example.assertions]


def _write_lines(rows: Iterable[Row], file: IO[bytes]) -> None:
    file.writelines(msgspec.json.encode(row) + b"\n" for row in rows)


def _write_csv(rows: Iterable[Row], file: IO[bytes]) -> None:
    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    writer.writerows([_as_text(cell) for cell in row.values()] for row in rows)
    text.detach()


def _as_text(cell: str) -> str:
    """A leading apostrophe tells a spreadsheet that the cell is text."""
    return (
        f"'{cell}"
        if cell.startswith(("\t", "\r", "\n")) or cell.lstrip().startswith(FORMULA_STARTS)
        else cell
    )


def _write_parquet(rows: Iterable[Row], file: IO[bytes]) -> None:
    import pyarrow
    import pyarrow.parquet

    schema = pyarrow.schema([(column, pyarrow.string()) for column in COLUMNS])
    rows = iter(rows)
    with pyarrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        while group := list(itertools.islice(rows, PARQUET_GROUP_ROWS)):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))


_FORMATS: dict[
    ExportFormat, tuple[Callable[[Example, Row, Hide], Row], Callable[[Iterable[Row], IO[bytes]], None]]
] = {
    "jsonl": (_row_as_json, _write_lines),
    "csv": (_flat_row, _write_csv),
    "parquet": (_flat_row, _write_parquet),
    "langsmith": (_langsmith_row, _write_lines),
    "openai": (_openai_row, _write_lines),
}
