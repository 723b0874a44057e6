"""The tools with which Claude works on a clone. None of them runs anything."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, Field

from engine.fixes.clone import Clone
from engine.models.hosted.claude import Tool
from store.errors import TracesiftError

MOST_LISTED = 300
MOST_LINES = 400


class Folder(BaseModel):
    folder: str = Field(description="Empty for all files.")


class Lines(BaseModel):
    path: str
    first_line: int = Field(1, description="Counted from 1.")


class Wanted(BaseModel):
    text: str


class Edit(BaseModel):
    path: str
    old_text: str = Field(description="Must occur exactly once in the file.")
    new_text: str


class NewFile(BaseModel):
    path: str
    content: str


def read_tools(clone: Clone) -> list[Tool]:
    def read(asked: Lines) -> str:
        lines = clone.read(asked.path).split("\n")
        return _listed(
            [f"{n}\t{line}" for n, line in enumerate(lines, 1) if n >= asked.first_line], MOST_LINES
        )

    def search(asked: Wanted) -> str:
        return _listed([f"{place.path}:{place.line}: {place.text}" for place in clone.search(asked.text)])

    return [
        _tool(
            "list_files",
            "List the repository's files.",
            Folder,
            lambda asked: _listed(clone.files(asked.folder)),
        ),
        _tool("read_file", "Read a text file of the repository, with line numbers.", Lines, read),
        _tool(
            "search_files",
            "Find the repository's lines that hold this exact text, in any case.",
            Wanted,
            search,
        ),
    ]


def edit_tools(clone: Clone) -> list[Tool]:
    return [
        _tool(
            "edit_file",
            "Replace text in a file.",
            Edit,
            lambda e: clone.replace(e.path, e.old_text, e.new_text),
        ),
        _tool(
            "create_file", "Add a new text file.", NewFile, lambda new: clone.create(new.path, new.content)
        ),
    ]


def _tool(name: str, description: str, arguments: type[BaseModel], use: Callable[[Any], str | None]) -> Tool:
    def run(asked: BaseModel) -> str:
        try:
            return use(asked) or "Done."
        except OSError as error:
            raise TracesiftError(f"That failed: {error.strerror}.") from error

    return Tool(name, description, arguments, run)


def _listed(lines: list[str], most: int = MOST_LISTED) -> str:
    more = [f"[{len(lines) - most:,} more lines]"] if len(lines) > most else []
    return "\n".join(lines[:most] + more) or "Nothing found."
