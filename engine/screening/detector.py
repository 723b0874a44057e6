"""What a detector is: how it finds a failure, words a group of its findings, and tells search of them."""

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from engine.runtime import versions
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


Shown = tuple[str, Sequence[Turn | None]]  # what happened, as a plain sentence, and the turns that show it


@dataclass(frozen=True)
class Parameter:
    """One part of a cause. Findings that agree in all of them are one issue, and a rule can ask for any."""

    name: str
    condition: str  # for a rule's description, with {} for the value
    matches: Callable[[str, str], bool] = operator.eq  # a rule's value, and a finding's


TOOL = Parameter("tool", "the tool is {}")
ARGUMENT = Parameter("argument", "the argument is {}")
TOPIC = Parameter("topic", "the request is on this issue's topic")  # left empty: topics.py fills it in


@dataclass(frozen=True)
class SearchFact:
    """Something that the local judge can find. `find` sees one conversation, and no profile of the agent."""

    find: Callable[[Conversation], Iterable[Shown]]
    sentences: Sequence[str]  # general ways to say it, with which a question is compared
    denies_action: bool = False  # it names an action only to say that it did not happen
    discredits_reply: bool = False  # its first turn is a reply that cannot be taken at its word


def reasons_of(
    find: Callable[[Conversation], Iterable[Suspicion]],
) -> Callable[[Conversation], Iterable[Shown]]:
    """For a search fact that is just what the detector finds."""
    return lambda conversation: ((found.reason, found.turns) for found in find(conversation))


@dataclass(frozen=True, kw_only=True)
class Detector:
    name: str
    version: int  # raise it with any change to what is found or said, and projects are read again
    looks_for: str
    languages: str
    parameters: Sequence[Parameter]
    find: Callable[[Conversation], Iterable[Suspicion]]
    explain: Callable[[Group], Account]
    search: Sequence[SearchFact] = ()
    uses: Sequence["Detector"] = ()  # those whose code it calls
    compares_requests: bool = False  # it reads `Conversation.similar`

    @property
    def method(self) -> str:
        """The versions of all that its findings rest on."""
        return "+".join(
            [f"{self.version}.{versions.PROFILE}.{versions.TEXT}", *(used.method for used in self.uses)]
        )

    def signature(self, cause: Mapping[str, str]) -> str:
        return ":".join([self.name, *(cause[parameter.name] for parameter in self.parameters)]).rstrip(":")
