"""Groups of conversations that ask for the same thing."""

from msgspec import Struct
from pydantic import BaseModel


class Cluster(BaseModel):
    id: int
    name: str = ""
    parent: int | None = None  # set on the second level
    terms: list[str] = []  # the words that set it apart
    named_by_claude: bool = False


class ClusterHealth(BaseModel):
    cluster: Cluster
    size: int
    failing: int  # with a failed turn, negative feedback or an issue
    with_errors: int
    with_issues: int
    rated: int
    negative: int
    top_issue: int | None  # the issue with the most evidence here


class Request(Struct, gc=False):
    """What clustering reads of a conversation."""

    trajectory: int
    digest: str
    messages: list[str]  # the starts of the user's first messages
    tools: list[str]  # in order, an immediate repeat counted once


class Member(Struct, gc=False):
    trajectory: int
    digest: str
    cluster: int
    subcluster: int
    x: float
    y: float
    path: list[str]
    late: bool


class Point(Struct, gc=False):
    """A conversation on the map."""

    trajectory: int
    cluster: int
    subcluster: int
    x: float
    y: float
    request: str
    failing: bool
    rating: float | None
    issue: int | None
