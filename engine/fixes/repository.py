"""The project's connection to the agent's git repository."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit
from urllib.request import url2pathname

from engine.fixes.clone import Clone, confined
from engine.fixes.git import TRANSPORTS, GitError, checked_branch, git
from store import settings
from store.database import Database
from store.errors import TracesiftError

if TYPE_CHECKING:
    from engine.models.hosted.claude import Tool

SCHEMES = ("https", "http", "ssh", "git")
# No filter or conversion that a repository's .gitattributes asks for is applied.
PLAIN_FILES = "* -filter -text -ident -working-tree-encoding !diff\n"

_SCP_ADDRESS = re.compile(r"(?:\w[\w.-]*@)?\w[\w.-]+:(?![:-])[^@\s]+")


@dataclass(frozen=True)
class Repository:
    location: str  # an absolute path, or an address with no credentials
    branch: str = ""
    folder: str = ""

    @property
    def is_local(self) -> bool:
        return Path(self.location).is_absolute()


def connected(db: Database) -> Repository | None:
    chosen = settings.load(db)
    if not chosen.repository:
        return None
    return _checked(chosen.repository, chosen.repository_branch, chosen.repository_folder)


def connect(db: Database, location: str, branch: str = "", folder: str = "") -> Repository:
    """Save the connection, once a clone has shown that it works. Credentials in a URL are dropped."""
    repository = _checked(location, branch, folder)
    with cloned(repository):
        pass
    _save(db, repository)
    return repository


def disconnect(db: Database) -> None:
    _save(db, Repository(""))


@contextmanager
def checkout(db: Database) -> Iterator[Clone | None]:
    """A throwaway clone of the connected repository's last commit, or None where none is connected."""
    if repository := connected(db):
        with cloned(repository) as clone:
            yield clone
    else:
        yield None


@contextmanager
def cloned(repository: Repository) -> Iterator[Clone]:
    with tempfile.TemporaryDirectory(prefix="tracesift-clone-") as scratch:
        top = Path(scratch).resolve() / "clone"
        options = ["--quiet", "--no-local", "--depth=1", "--no-checkout", "--no-tags", "--template="]
        options += [f"--branch={repository.branch}"] if repository.branch else []
        try:
            git(top.parent, "clone", *options, "--", repository.location, str(top), environment=TRANSPORTS)
        except GitError as error:
            if repository.is_local and str(error).endswith("does not exist"):  # the folder itself does
                raise TracesiftError(
                    f"Cannot read {repository.location}: it is not the top folder of a git repository. "
                    "Give that one, and the agent's subfolder separately."
                ) from error
            login = (
                "" if repository.is_local else " A private one needs git's credential helper or an SSH key."
            )
            raise TracesiftError(
                f"Cannot read {repository.location}: {str(error).rstrip('.')}.{login}"
            ) from error
        commit = git(top, "rev-parse", "--verify", "--quiet", "HEAD", allowed_exits=(0, 1)).strip()
        if not commit:
            raise TracesiftError(f"{repository.location} has no commit on its default branch. Name a branch.")
        (top / ".git/info").mkdir(exist_ok=True)
        (top / ".git/info/attributes").write_text(PLAIN_FILES)
        git(top, "read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD")
        root = confined(top, repository.folder)
        if not root.is_dir():
            raise TracesiftError(f"The repository has no folder {repository.folder!r}.")
        yield Clone(top, root, commit)


def read_tools(clone: Clone) -> list["Tool"]:
    """Claude's tools to list, read and search the clone."""
    from engine.fixes import repository_tools

    return repository_tools.read_tools(clone)


def _checked(location: str, branch: str, folder: str) -> Repository:
    branch = branch.strip()
    if not folder.isprintable():
        raise TracesiftError(f"{folder!r} cannot name a folder.")
    return Repository(
        without_credentials(location.strip()), branch and checked_branch(branch), folder.strip("/ ")
    )


def without_credentials(location: str) -> str:
    """Errors do not repeat an address that was not understood, since it may hold a password."""
    unusable = TracesiftError(
        "The repository must be a folder on this machine, or an https, ssh or git address."
    )
    if not location or not location.isprintable():
        raise unusable
    if "://" not in location:
        if _SCP_ADDRESS.fullmatch(location):
            return location
        path = Path(location).expanduser()
    else:
        try:
            url = urlsplit(location)
            url.port  # noqa: B018 - fails where a slash in a password has cut the address short
        except ValueError:
            raise unusable from None
        login, _, host = url.netloc.rpartition("@")
        if url.scheme in SCHEMES and host[:1] not in ("", "-") and "@" not in url.path:
            account = f"{login.partition(':')[0]}@" if login and url.scheme == "ssh" else ""
            return f"{url.scheme}://{account}{host}{url.path}"
        if url.scheme != "file":
            raise unusable
        path = Path(url2pathname(url.path))
    if not path.is_dir():
        raise unusable
    return str(path.resolve())


def _save(db: Database, repository: Repository) -> None:
    settings.update(
        db,
        repository=repository.location,
        repository_branch=repository.branch,
        repository_folder=repository.folder,
    )
