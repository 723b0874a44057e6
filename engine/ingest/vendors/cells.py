"""A CSV row's cells, as spreadsheets and pandas write them. What could mean two things is refused."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime

from engine.ingest.containers.tables import MESSAGE_COLUMNS, Row
from engine.ingest.dialects.usage import TIME_KEYS
from engine.ingest.limits import PRINTED_CHARS, RefusedError
from engine.ingest.values import as_text, decoded, moment, parse_printed

DATE_FORMS = ("%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y")
CLOCK_FORMS = (" %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", "")
LIST_COLUMNS = ("messages", "tool_calls")
EARLIEST_YEAR = 1980  # a spreadsheet's count of days would read as seconds into 1970

_GROUPED = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_AMBIGUOUS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_GROUPED_BY_POINTS = re.compile(r"[1-9]\d{0,2}(\.\d{3})+")
_DECIMAL_COMMA = re.compile(r"-?(\d+|\d{1,3}(\.\d{3})+),\d+")


def tidy(row: Row) -> None:
    for name, cell in row.items():
        if name in TIME_KEYS or name == "end_time":
            row[name] = _time(_plain(cell))
        elif name.endswith(("_ms", "_tokens")) or name == "score":
            row[name] = _number(name, _plain(cell))
        elif name.endswith("_id") or name == "id":
            row[name] = re.sub(r"^(\d+)\.0$", r"\1", cell.strip())
        elif cell.startswith(("{'", "[{'", "['", "[('")) and not _is_text(name, cell):
            row[name] = _printed(name, cell)
        elif name in LIST_COLUMNS and cell.startswith("[") and not isinstance(decoded(cell), list):
            raise _unreadable(name)


def _is_text(name: str, cell: str) -> bool:
    """What someone said or a tool returned keeps its wording, unless it is a list of content blocks."""
    return name.rpartition(".")[2] in MESSAGE_COLUMNS and not cell.startswith("[{'type': ")


def _printed(name: str, cell: str) -> str:
    """As JSON. pandas writes a list or a dict the way Python prints it."""
    value = parse_printed(cell) if len(cell) <= PRINTED_CHARS else cell
    if value is cell and name in LIST_COLUMNS:
        raise _unreadable(name)
    return as_text(value)


def _unreadable(name: str) -> RefusedError:
    return RefusedError(f"The list in the column {name} cannot be read. Write it as JSON.")


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip()


def _time(cell: str) -> str:
    if not cell or ((time := moment(cell)) and time.year >= EARLIEST_YEAR):
        return cell
    for form in (date + clock for date in DATE_FORMS for clock in CLOCK_FORMS):
        with suppress(ValueError):
            return datetime.strptime(cell, form).isoformat()
    raise RefusedError(f"The time {cell[:40]!r} is not clear. Write times as 2026-01-31 14:05:00.")


def _number(name: str, cell: str) -> str:
    if name == "score" and not cell[-1:].isdigit():
        return cell  # a verdict in words
    text = cell.removesuffix("ms").replace(" ", "")
    if name.endswith("_tokens") and _GROUPED_BY_POINTS.fullmatch(text):
        if re.fullmatch(r"\d+\.000", text):
            raise RefusedError(f"The {name} {text!r} is not clear. Write counts as 1250.")
        return text.replace(".", "")
    if name.endswith("_tokens") or not _AMBIGUOUS.fullmatch(text):
        if _GROUPED.fullmatch(text):
            text = text.replace(",", "")
        elif _DECIMAL_COMMA.fullmatch(text):
            text = text.replace(".", "").replace(",", ".")
    if re.search(r"\d", text) and not re.fullmatch(r"[-+]?\d*\.?\d+([eE][-+]?\d+)?", text):
        raise RefusedError(f"The {name} {cell[:40]!r} is not clear. Write numbers as 1250.5.")
    return text
