"""The Overview's sections, and how lines are placed in them without touching what a person wrote."""

import re
import uuid
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from store.records.overview import WRITTEN, Document, Line

Section = Literal[
    "purpose", "structure", "tools", "failures", "context", "watch", "expected", "suppressed", "preferences"
]
Generated = dict[Section, dict[str, str]]  # each section's lines, by what they are about

TITLES: dict[Section, str] = {
    "purpose": "What the agent does",
    "context": "Project context",
    "structure": "Expected trace structure",
    "tools": "Tools and their normal behaviour",
    "failures": "Known failure modes",
    "watch": "Watch for",
    "expected": "Expected",
    "preferences": "User Preferences",
    "suppressed": "Suppressed in the last run",
}
HINTS: dict[Section, str] = {  # shown while a section is empty
    "purpose": "_The first run fills this in._",
    "context": "_Who uses the agent, what matters most, and anything else that a judge should know._",
    "structure": "_The first run fills this in._",
    "tools": "_No tool calls have been seen._",
    "failures": "_No open issues._",
    "watch": "_One behaviour a line. Each run asks it of the conversations._",
    "expected": "_One behaviour a line. Runs suppress the findings that it describes._",
    "preferences": "_Closing, merging and tagging issues adds preferences here._",
    "suppressed": "_Nothing._",
}

_HEADING = re.compile(r"\s{0,3}(#{1,6})\s+(.*)")
_BULLET = re.compile(r"\s*(?:[-*+•]|\d+[.)])(?:\s+|$)(?:\[[ xX]\]\s+)?")


def blank_document() -> Document:
    lines = [Line("title", "# Agent Overview")]
    for section, title in TITLES.items():
        lines += [
            Line(f"{section}:before", ""),
            Line(f"{section}:heading", f"## {title}"),
            Line(f"{section}:after", ""),
            Line(f"{section}:hint", HINTS[section]),
        ]
    return Document(lines)


def written_line(text: str) -> Line:
    return Line(f"{WRITTEN}{uuid.uuid4().hex[:12]}", text)


def generate(document: Document, section: Section, texts: Mapping[str, str]) -> Document:
    """Make these the section's generated lines. Each stays where it is, wherever a person has moved it."""
    wanted = {f"{section}/{key}": text for key, text in texts.items()}
    if not wanted and not any(
        line.written and line.text.strip() for _, line in _lines_under(document, section)
    ):
        wanted = {f"{section}:hint": HINTS[section]}
    lines = [
        Line(line.id, wanted.get(line.id, line.text))
        for line in document.lines
        if line.id in wanted or not line.id.startswith((f"{section}/", f"{section}:hint"))
    ]
    ids = [line.id for line in lines]
    starts = (f"{section}:after", f"{section}:heading")
    place = next((ids.index(start) for start in starts if start in ids), None)
    for line_id, text in wanted.items():
        if line_id in ids:
            place = ids.index(line_id)
        elif place is not None and line_id not in document.dismissed:
            place += 1
            ids.insert(place, line_id)
            lines.insert(place, Line(line_id, text))
    return Document(lines, document.dismissed)


def append(document: Document, section: Section, texts: Sequence[str]) -> Document:
    """Add a person's items to the end of a section. One that is there already is not repeated."""
    known = items(document, section)
    new = [
        written_line(f"- {item}") for item in dict.fromkeys(map(_item, texts)) if item and item not in known
    ]
    if not new:
        return document
    lines = list(document.lines)
    if not any(_section_of(line.text) == section for line in lines):
        lines += map(written_line, ["", f"## {TITLES[section]}", ""])
    heading = next(at for at, line in enumerate(lines) if _section_of(line.text) == section)
    filled = [at for at, line in _lines_under(Document(lines), section) if line.text.strip()]
    end = max(filled, default=heading + (heading + 1 < len(lines) and not lines[heading + 1].text)) + 1
    lines[end:end] = new
    return Document([line for line in lines if line.id != f"{section}:hint"], document.dismissed)


def without_item(document: Document, section: Section, item: str) -> Document:
    gone = {
        line.id for _, line in _lines_under(document, section) if line.written and _item(line.text) == item
    }
    return Document([line for line in document.lines if line.id not in gone], document.dismissed)


def items(document: Document, section: Section) -> list[str]:
    """The lines that a person wrote under that heading, without their bullets."""
    written = [line.text for _, line in _lines_under(document, section) if line.written]
    found = (_item(text.replace(HINTS[section], "")) for text in written if not _HEADING.match(text))
    return list(dict.fromkeys(item for item in found if re.search(r"\w", item)))


def _item(text: str) -> str:
    bullet = _BULLET.match(text)
    return " ".join(text[bullet.end() if bullet else 0 :].split())


def _section_of(text: str) -> Section | None:
    """A title counts at any level, in bold, or alone on its line."""
    title = text.strip(" \t#*_:").casefold()
    return next((section for section, known in TITLES.items() if known.casefold() == title), None)


def _lines_under(document: Document, section: Section) -> Iterator[tuple[int, Line]]:
    depth = None  # of the section's heading, while inside it
    for at, line in enumerate(document.lines):
        heading = _HEADING.match(line.text)
        level = len(heading[1]) if heading else 6
        if named := _section_of(line.text):
            depth = level if named == section else None
        elif depth is not None and heading and level <= depth:
            depth = None
        elif depth is not None:
            yield at, line
