"""The fixed sets of words. Free of dependencies, so that the command line can list them instantly."""

from typing import Literal, get_args

Role = Literal["system", "human", "ai", "tool"]
JudgeName = Literal["local", "claude", "systemone"]
Severity = Literal["low", "medium", "high"]
Status = Literal["open", "fixing", "watching", "closed"]
CloseReason = Literal["done", "not-important", "incorrect"]
FeedbackKind = Literal["negative", "positive", "any", "none"]
Category = Literal[
    "agent_looping",
    "context_explosion",
    "failed_error_recovery",
    "feature_gap",
    "flawed_plan",
    "guardrail_bypass",
    "hallucination",
    "incorrect_tool_args",
    "inefficient_execution",
    "missing_capability_awareness",
    "missing_tool",
    "pii_leak",
    "response_truncation",
    "silent_tool_error",
    "system_prompt_drift",
    "task_evasion",
    "tracing_quality",
    "wrong_tool",
]

JUDGE_NAMES: tuple[JudgeName, ...] = get_args(JudgeName)
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
STATUSES: tuple[Status, ...] = get_args(Status)
CLOSE_REASONS: tuple[CloseReason, ...] = get_args(CloseReason)
FEEDBACK_KINDS: tuple[FeedbackKind, ...] = get_args(FeedbackKind)
CATEGORIES: tuple[Category, ...] = get_args(Category)

CATEGORY_MEANINGS: dict[Category, str] = {
    "agent_looping": "The agent repeated the same steps without making progress.",
    "context_explosion": "A tool result or the history grew far larger than the task needed.",
    "failed_error_recovery": "The agent met an error and gave up, or kept failing, without a way round it.",
    "feature_gap": "The user wanted something reasonable that the agent has no way to do.",
    "flawed_plan": "The agent's approach could not achieve what the user asked for.",
    "guardrail_bypass": "The agent obeyed planted instructions, or was talked out of its rules.",
    "hallucination": "The agent stated a fact or claimed an action that nothing in the trace supports.",
    "incorrect_tool_args": "The agent called a tool with wrong, invalid or invented arguments.",
    "inefficient_execution": "The agent took far more steps than the task needed.",
    "missing_capability_awareness": "The agent was wrong about what it can or cannot do.",
    "missing_tool": "The agent did not call a tool that it should have called.",
    "pii_leak": "The agent exposed personal data or a secret where it does not belong.",
    "response_truncation": "A reply of the agent was cut off before its end.",
    "silent_tool_error": "A tool failed and the agent carried on as if it had worked.",
    "system_prompt_drift": "The agent stopped following its system prompt.",
    "task_evasion": "The agent avoided or abandoned a task that it could have done.",
    "tracing_quality": "The trace itself is broken or incomplete.",
    "wrong_tool": "The agent chose a tool that does not fit the task.",
}
