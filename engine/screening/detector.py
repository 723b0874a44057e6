"""What a detector is: how it finds a failure, and how it words a group of its findings."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from engine.screening.conversation import Conversation
from store.records.finding import Finding
from store.records.profile import AgentProfile
from store.records.trajectory import Turn
from store.vocabulary import Category

# What one case costs, worst first. The first two are issues from their first case.
Harm = Literal["breach", "exposes", "misleads", "fails", "disappoints", "wastes", "may be intended"]

ANY_LANGUAGE = "any language"
ENGLISH = "English"
MAJOR_LANGUAGES = (
    "English, and common wordings in Chinese, French, German, Italian, Japanese, Portuguese and Spanish"
)
CONFIRMATIONS = (
    f"{MAJOR_LANGUAGES}; any language in which the agent usually confirms a tool in the same words"
)


@dataclass
class Suspicion:
    category: Category
    turns: Sequence[Turn | None]  # the first is the point of failure
    reason: str
    cause: dict[str, str] = field(default_factory=dict)  # the detector's parameters that name the mechanism
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass
class Group:
    """The findings of one cause."""

    findings: list[Finding]
    profile: AgentProfile

    @property
    def cause(self) -> dict[str, str]:
        return dict(self.findings[0].details["cause"])

    @property
    def tool(self) -> str:
        return self.cause.get("tool", "")

    def values(self, fact: str) -> list[Any]:
        return [finding.details[fact] for finding in self.findings if finding.details.get(fact) is not None]

    def commonest(self, fact: str, limit: int = 3, at_least: int = 1) -> list[str]:
        counts = Counter(filter(None, self.values(fact))).most_common(limit)
        return [value for value, count in counts if count >= at_least]

    def median(self, fact: str) -> Any:
        values = sorted(self.values(fact))
        return values[len(values) // 2]

    def share(self, fact: str) -> float:
        return sum(map(bool, self.values(fact))) / len(self.findings)

    def quoted_errors(self) -> str:
        """Only errors that recur are quoted: an issue must not hold one conversation's text."""
        errors = " or ".join(f"“{error}”" for error in self.commonest("error", 2, at_least=2))
        return f" ({errors})" if errors else ""


@dataclass
class Account:
    name: str
    mechanism: str  # what happens, and what healthy conversations do instead
    actions: list[str]
    harm: Harm
    category: Category | None = None  # if not that of most findings
    question: str | None = None


@dataclass(frozen=True)
class Detector:
    name: str
    looks_for: str
    languages: str
    parameters: tuple[str, ...]
    find: Callable[[Conversation], Iterable[Suspicion]]
    explain: Callable[[Group], Account]
    compares_requests: bool = False  # it reads `Conversation.similar`
