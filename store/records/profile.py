"""What is normal for one project's agent, as learned from its traces."""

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
    sampled_calls: int = 0  # what the rest was learned from
    usual_chars: int = 0  # the median size of a result
    usual_result: str = ""  # its shape, such as "a JSON object with id, status"
    usual_errors: list[str] = []  # templates, the most common first
    usually_after: list[str] = []  # tools that nearly always come before it in a conversation

    @property
    def failure_rate(self) -> float:
        return self.failures / self.calls if self.calls else 0.0


class AgentProfile(BaseModel):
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
