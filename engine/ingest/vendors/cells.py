"""A CSV row's numbers and times, as spreadsheets rewrite them. What could mean two things is refused."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime

from engine.ingest.containers.tables import Row
from engine.ingest.dialects.usage import TIME_KEYS
from engine.ingest.limits import RefusedError
from engine.ingest.values import moment

DATE_FORMS = ("%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y")
CLOCK_FORMS = (" %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", "")
EARLIEST_YEAR = 1980  # a spreadsheet's count of days would read as seconds into 1970

_GROUPED = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_AMBIGUOUS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_DECIMAL_COMMA = re.compile(r"-?(\d+|\d{1,3}(\.\d{3})+),\d+")


def tidy(row: Row) -> None:
    for name, cell in row.items():
        if name in TIME_KEYS or name == "end_time":
            row[name] = _time(_plain(cell))
        elif name.endswith(("_ms", "_tokens")) or name == "score":
            row[name] = _number(name, _plain(cell))
        elif name.endswith("_id") or name == "id":
            row[name] = re.sub(r"^(\d+)\.0$", r"\1", cell.strip())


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
    if name.endswith("_tokens") or not _AMBIGUOUS.fullmatch(text):
        if _GROUPED.fullmatch(text):
            text = text.replace(",", "")
        elif _DECIMAL_COMMA.fullmatch(text):
            text = text.replace(".", "").replace(",", ".")
    if re.search(r"\d", text) and not re.fullmatch(r"[-+]?\d*\.?\d+([eE][-+]?\d+)?", text):
        raise RefusedError(f"The {name} {cell[:40]!r} is not clear. Write numbers as 1250.5.")
    return text
