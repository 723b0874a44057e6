"""A throwaway clone, and the only things that can be done inside it: list, read, search and edit."""

from dataclasses import dataclass
from pathlib import Path

from engine.fixes.git import git
from engine.text.display import shorten
from store.errors import TracesiftError
from store.records.fix import Place

MAX_FILE_BYTES = 2_000_000
MAX_LINE_CHARS = 200


@dataclass(frozen=True)
class Clone:
    """Paths are relative to `root`: the agent's subfolder, or else the top of the clone."""

    top: Path
    root: Path
    commit: str

    def files(self, folder: str = "") -> list[str]:
        inside = self._inside(folder).relative_to(self.root)
        listed = git(self.root, "ls-files", "-z", "--cached", "--others", "--", str(inside))
        return sorted(listed.split("\0")[:-1])

    def read(self, path: str) -> str:
        file = self._inside(path)
        if not file.is_file():
            raise TracesiftError(f"There is no file {path!r}.")
        if file.stat().st_size > MAX_FILE_BYTES:
            raise TracesiftError(f"{path!r} is larger than {MAX_FILE_BYTES:,} bytes.")
        try:
            return file.read_bytes().decode()
        except UnicodeDecodeError:
            raise TracesiftError(f"{path!r} is not UTF-8 text.") from None

    def search(self, text: str, *, whole_word: bool = False) -> list[Place]:
        """The lines that hold exactly this text, in any case. Git does not follow symbolic links here."""
        if not text.strip() or "\n" in text or "\0" in text:
            raise TracesiftError("Search for one line of text.")
        options = ["-z", "-n", "-I", "-i", "-F", "--untracked", "--no-exclude-standard"]
        options += ["--no-color", "--no-column", "--no-full-name", *["-w"] * whole_word]
        found = git(self.root, "grep", *options, "-e", text, allowed_exits=(0, 1))
        rows = (line.split("\0", 2) for line in found.split("\n"))
        return [
            Place(path=r[0], line=int(r[1]), text=shorten(r[2], MAX_LINE_CHARS)) for r in rows if len(r) == 3
        ]

    def replace(self, path: str, old: str, new: str) -> None:
        content = self.read(path)
        if "\r\n" in content:
            old, new = (text.replace("\r\n", "\n").replace("\n", "\r\n") for text in (old, new))
        if not old or content.count(old) != 1:
            raise TracesiftError(f"That text must occur exactly once in {path!r}. Quote more of the file.")
        self._inside(path).write_bytes(content.replace(old, new).encode())

    def create(self, path: str, content: str) -> None:
        file = self._inside(path)
        if file.exists():
            raise TracesiftError(f"{path!r} exists already. Edit it instead.")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode())

    def diff(self) -> str:
        """Every edit so far, with paths from the top of the repository."""
        git(self.top, "add", "--all", "--force")
        return git(self.top, "diff-index", "--cached", "--binary", "--no-ext-diff", "--no-textconv", "HEAD")

    def _inside(self, path: str) -> Path:
        try:
            return confined(self.root, path)
        except (OSError, RuntimeError, ValueError):  # a loop of links, or no valid path at all
            raise TracesiftError(f"{path!r} is not a usable path.") from None


def confined(root: Path, path: str) -> Path:
    """The real location of a path, with symbolic links followed. It is under `root`, and not in .git."""
    real = (root / path).resolve()
    if not real.is_relative_to(root):
        raise TracesiftError(f"{path!r} leads outside the repository.")
    if any(part.casefold().rstrip(". ") in (".git", "git~1") for part in real.relative_to(root).parts):
        raise TracesiftError(f"{path!r} is inside .git, which is not part of the source.")
    return real
