"""Tracesift for notebooks and scripts. The wheel ships this file as `tracesift/__init__.py`.

Each call runs a command in another process. So the names `engine`, `store` and `app` stay free for the calling
program, and no project file is left open in it.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas

__all__ = ["Project", "Rows", "TracesiftError", "open"]

Row = dict[str, Any]

_ERROR = "Error: "
_FOUND_FAILURES = 3  # the exit code of a check that worked, and found some
# Every other flag is off unless it is given.
_OPPOSITES = {"error": "--no-error", "mask": "--no-mask", "shows": "--does-not-show"}
_TIME_COLUMNS = ("_at", "_seen")


class TracesiftError(Exception):
    """A command failed. The message is the line that it would print."""


class Rows(list[Row]):
    """A list of dicts, with the fields that the command prints with --json."""

    def to_pandas(self) -> "pandas.DataFrame":
        """Times become UTC timestamps."""
        import pandas

        frame = pandas.DataFrame(self)
        times = [name for name in frame if name.endswith(_TIME_COLUMNS)]
        return frame.assign(
            **{name: pandas.to_datetime(frame[name], utc=True, format="ISO8601") for name in times}
        )


@dataclass(frozen=True)
class Project:
    """Keyword arguments are the command's options: `min_turns=10` is `--min-turns 10`."""

    name: str

    def load(self, *paths: str | os.PathLike[str]) -> Row:
        """Import files, folders or archives, and return the report. The project is made if need be."""
        return self.command("import", *(Path(path).expanduser() for path in paths))[0]

    def run(self, **options: Any) -> Row:
        """Look for failures in what is new or changed, and update the issues."""
        return self.command("run", **options)[0]

    def issues(self, **options: Any) -> Rows:
        """The issues that are not closed, the most severe first. `all=True` adds the closed ones."""
        return self.command("issues list", **options)

    def traces(self, **filters: Any) -> Rows:
        """A summary of each conversation, in start order."""
        return self.command("traces list", **filters)

    def trace(self, conversation_id: str) -> Row:
        """One whole conversation."""
        return self.command("traces show", conversation_id)[0]

    def search(self, question: str, **options: Any) -> Rows:
        """The conversations that the question describes, best first."""
        return self.command("search", question, **options)

    def command(self, name: str, /, *arguments: object, **options: Any) -> Rows:
        """Any command, such as `command("issues close", 3, reason="done")`."""
        flags = [*_flags(options), f"--project={self.name}", "--json"]
        return _run([*name.split(), *flags, "--", *map(str, arguments)])


def open(name: str = "default") -> Project:
    """The project of that name under TRACESIFT_HOME."""
    return Project(name)


def _flags(options: Mapping[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        flag = name.replace("_", "-")
        if value is True:
            yield f"--{flag}"
        elif value is False:
            yield from [_OPPOSITES[flag]] if flag in _OPPOSITES else []
        elif isinstance(value, Mapping):
            yield from (f"--{flag}={key}={each}" for key, each in value.items())
        elif isinstance(value, list | tuple | set):
            if not value:  # left out, it would let everything through
                raise TracesiftError(f"{name} needs at least one value.")
            yield from (f"--{flag}={each}" for each in value)
        elif value is not None:
            yield f"--{flag}={value}"


def _run(arguments: list[str]) -> Rows:
    """Notes, such as a cost estimate, go to this program's stderr as they come."""
    error = "Tracesift stopped unexpectedly."
    with (
        tempfile.TemporaryFile() as output,
        subprocess.Popen(
            [sys.executable, "-P", __file__, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        ) as process,
    ):
        try:
            for line in process.stderr or ():
                if line.startswith(_ERROR):
                    error = line.removeprefix(_ERROR).strip()
                else:
                    sys.stderr.write(line)
        except BaseException:  # an interrupted notebook cell must not leave a paid run going
            process.terminate()
            raise
        if process.wait() not in (0, _FOUND_FAILURES):
            raise TracesiftError(error)
        output.seek(0)
        return Rows(map(json.loads, output))


def main() -> None:
    """The `tracesift` command."""
    sys.path.insert(0, str(Path(__file__).parent))
    from engine.cli.main import main as run_command

    run_command()


if __name__ == "__main__":
    main()
