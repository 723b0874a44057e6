"""CSV and Parquet: one record a row, keyed by column name."""

import csv
import itertools
import json
import re
from collections.abc import Iterator
from typing import IO, Any

import orjson

from engine.ingest import limits
from engine.ingest.containers.records import Record
from engine.ingest.limits import RefusedError
from engine.ingest.values import parse_json

DELIMITERS = ",;\t|"
HEADER_SEARCH_LINES = 20
PARQUET_ROWS = 64
# A header has at least one of these. Rows above it are a title.
CONTENT_COLUMNS = frozenset(
    {
        *("role", "speaker", "sender", "author", "messages", "conversation", "inputs", "input", "request"),
        *("prompt", "question", "query", "user_message", "run_type", "attributes", "span_id", "score"),
        *("context.span_id", "content", "text", "message"),
    }
)
MESSAGE_COLUMNS = frozenset({"content", "contents", "text", "message", "value", "parts"})


class Row(dict[str, Any]):
    """A record from CSV, where every value is text."""


def csv_records(lines: Iterator[str]) -> Iterator[Record]:
    csv.field_size_limit(limits.RECORD_BYTES)
    lines = (part for line in lines for part in _split_at_bare_returns(line))
    skipped, delimiter, names = _header(lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = skipped + reader.line_num + 1
        try:
            cells = next(reader, None)
        except csv.Error as error:
            yield Record(None, line, 0, f"Not valid CSV: {error}.")
            continue
        if cells is None:
            return
        if any(cell.strip() for cell in cells[len(names) :]):
            yield Record(None, line, 0, f"The row has {len(cells)} cells, and the header has {len(names)}.")
        elif any(cell.strip() for cell in cells) and list(map(_column_name, cells[:3])) != names[:3]:
            row = Row((name, cell) for name, cell in zip(names, cells, strict=False) if name and cell)
            yield Record(row, line, sum(map(len, cells)))


def _split_at_bare_returns(line: str) -> list[str]:
    return re.split(r"(?<=\r)(?!\n|\Z)", line) if "\r" in line[:-2] else [line]


def _header(lines: Iterator[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(itertools.islice(lines, HEADER_SEARCH_LINES), 1):
        delimiter = max(DELIMITERS, key=line.count)
        try:
            names = list(map(_column_name, next(csv.reader([line], delimiter=delimiter), [])))
        except csv.Error:
            continue
        if CONTENT_COLUMNS.intersection(names):
            if twice := CONTENT_COLUMNS.intersection(name for name in names if names.count(name) > 1):
                raise RefusedError(f"Two columns are named {min(twice)!r}. Remove or rename one.")
            if "role" in names and MESSAGE_COLUMNS.isdisjoint(names):
                raise RefusedError("The table has roles but no messages. Name their column `content`.")
            return number, delimiter, names
    raise RefusedError(
        "This is not JSON, OTLP, Parquet, or a CSV with a header that names its messages "
        "(such as role and content, messages, or input and output)."
    )


def _column_name(cell: str) -> str:
    name = cell.strip().lstrip("\ufeff")
    return name if "." in name else re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", name).lower()


def parquet_records(file: IO[bytes]) -> Iterator[Record]:
    import pyarrow
    import pyarrow.parquet

    numbers = itertools.count(1)
    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=limits.MEGABYTE, pre_buffer=False)
        for batch in table.iter_batches(PARQUET_ROWS, use_threads=False):
            for row in batch.to_pylist():
                yield as_record(row, next(numbers))
    except (pyarrow.ArrowException, OverflowError) as error:
        raise RefusedError(f"The Parquet file is damaged: {str(error).splitlines()[0]}") from error


def as_record(value: Any, number: int) -> Record:
    """A Python value as plain JSON, so that readers meet no other types."""
    try:
        source = orjson.dumps(value, default=str, option=orjson.OPT_NON_STR_KEYS)
    except orjson.JSONEncodeError:
        try:
            source = json.dumps(value, default=str).encode()
        except (RecursionError, ValueError, TypeError):
            return Record(None, number, 0, str(limits.too_deep()))
    if len(source) > limits.RECORD_BYTES:
        return Record(None, number, 0, str(limits.too_large()))
    try:
        return Record(parse_json(source), number, len(source))
    except ValueError as error:
        return Record(None, number, 0, str(error))
