"""What is normal for one project's agent, as learned from its traces."""

from collections import Counter
from functools import cached_property
from typing import Any

from pydantic import BaseModel


class ToolProfile(BaseModel):
    name: str
    description: str = ""
    parameters: dict[str, Any] | None = None  # a JSON Schema, where the traces carry one
    acts: bool = False  # it changes something, and does not only read
    calls: int = 0  # in the whole project, as are the next two
    failures: int = 0
    conversations: int = 0
    calls_when_learned: int = 0
    sampled_calls: int = 0  # what the rest was learned from
    usual_chars: int = 0  # the median size of a result
    usual_result: str = ""  # its shape, such as "a JSON object with id, status"
    usual_openings: list[str] = []  # the first words of its results, where a few cover most of them
    usual_errors: list[str] = []  # templates, the most common first
    usually_after: dict[str, float] = {}  # tools that nearly always come before it, and how often
    needs_go_ahead: bool = False  # it acts, and nearly always after the user has agreed
    argument_types: dict[str, str] = {}  # JSON types, in calls that worked
    copied_arguments: list[str] = []  # those whose values nearly always come from earlier in the conversation
    claim_verbs: dict[str, float] = {}  # stems with which replies announce it, and their shares
    claim_words: dict[str, float] = {}  # the stems with which those replies open
    success_phrases: list[str] = []  # pairs of words that mark a reply after a good result
    telling_phrases: int = 0  # how many of them such a reply has, at the least

    @property
    def failure_rate(self) -> float:
        return self.failures / self.calls if self.calls else 0.0


class Precedent(BaseModel):
    """A sampled conversation, to compare similar requests with."""

    id: str
    words: list[str]  # stems of what the user said
    tools: list[str]  # in order of first use
    calls: int
    troubled: bool  # it frustrated the user, or ended on a failed call


class AgentProfile(BaseModel):
    method: str = ""  # the versions that learned it
    conversations: int = 0  # in the project, when this was learned
    sampled: int = 0
    system_prompt: str = ""  # the most common one
    tools: dict[str, ToolProfile] = {}  # the most used first
    usual_turns: int = 0  # medians per conversation
    usual_user_turns: int = 0
    usual_calls: int = 0
    usual_sequence: list[str] = []  # the most common order of tools
    sub_agents: list[str] = []
    models: list[str] = []
    punctuates: bool = False  # so that a reply with no full stop is likely to be cut off
    usual_endings: list[str] = []  # signatures, which need no punctuation
    vocabulary: list[str] = []  # of its replies, sorted
    precedents: list[Precedent] = []

    @cached_property
    def troubled_share(self) -> float:
        return sum(precedent.troubled for precedent in self.precedents) / max(len(self.precedents), 1)

    @cached_property
    def troubled_word_counts(self) -> Counter[str]:
        return Counter(
            word for precedent in self.precedents if precedent.troubled for word in precedent.words
        )

    @cached_property
    def request_word_counts(self) -> Counter[str]:
        return Counter(word for precedent in self.precedents for word in precedent.words)
