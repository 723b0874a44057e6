"""Exports from public repositories give the conversation that a reader sees in them."""

import pytest

from tests.ingest.exports import read
from tests.support.paths import SHARED, needs_shared

pytestmark = needs_shared
PUBLIC = SHARED / "formats/public"

# A letter for each turn: system, user, agent, agent with calls, tool. A sub-agent's are capitals.
EXPECTED = {
    "jaeger/helm.json": ("sucta", "list all Helm releases", "There are two Helm releases"),
    "jaeger/helm_2.json": ("sua", "get me all the Helm releases", "To help you effectively"),
    "jaeger/k8s.json": ("sua", "list all Helm releases", "To list all Helm releases"),
    "langfuse/autogen-2025-06-06.trace.json": ("sua", "Say 'Hello World!'", "Hello World!"),
    "langfuse/claude-agent-2025-12-22.trace.json": ("uactcta", "What's the weather like", "Great! Here's"),
    "langfuse/crewai-2025-07-11.trace.json": ("sua", "Current Task: Define", "I now can give"),
    "langfuse/google-adk-2025-08-28.trace.json": ("sucta", "hi", "Hello Langfuse"),
    "langfuse/langgraph-js-2025-10-30.trace.json": ("ucta", "What's the weather in San", "It's always sunny"),
    "langfuse/langgraph-python-2025-08-22.trace.json": ("uucta", "Be helpful!", "The search for"),
    "langfuse/llamaindex-2025-06-05.trace.json": ("ua", "What is Langfuse?", "Langfuse is a tool"),
    "langfuse/microsoft-agent-2025-12-17.trace.json": (
        "sucta",
        "What's the weather in Tokyo?",
        "Current cond",
    ),
    "langfuse/openai-agents-2025-09-30.trace.json": (
        "sucta",
        "What's the weather in Tokyo?",
        "The weather in",
    ),
    "langfuse/pydantic-ai-tools-2025-12-04.trace.json": ("suctttauasuc", "Select and call THREE", ""),
    "langfuse/vercel-aisdk-2025-11-17.trace.json": ("uct", "What is the weather like", '{"location"'),
    "langsmith/langsmith_py_wrap_openai_.json": ("ua", "howdy", "Howdy!"),
    "langsmith/trace_albums_tracks.jsonl": ("suctctcta", "Which albums", "The query has returned"),
    "langsmith/trace_genres_revenue.jsonl": ("suctctcta", "Which 3 genres", "The three genres"),
    "langsmith/trace_top_customers.jsonl": ("sucttcta", "Who are the top 5", "The top 5 customers"),
    "openinference/claude_live_spans.json": ("ucCTtCTtcCTta", "Look up the weather", "New York is 89"),
    "openinference/openai_agents_openinference_live_spans.json": (
        "sucSUCTTCTAta",
        "What is 42",
        "The result of",
    ),
    "openinference/smolagents_live_spans.json": ("suactatact", "New task:", "The population of Tokyo"),
    "otel-genai/adk_live_spans.json": ("sucta", "What is 15 multiplied", "15 multiplied by 37 is 555"),
    "otel-genai/openai_agents_genai_adot_spans.json": ("uccta", "What is 42 * 7", "The product of 42"),
    "otel-genai/openai_agents_genai_live_spans.json": (
        "sucSUCTAtcSUCTCTAta",
        "Look up the",
        "The current stock",
    ),
    "otel-genai/pydantic_ai_live_spans.json": ("sucta", "What's the weather like", "The current weather"),
    "otlp/rag_earnings_agent.json": ("ua", "Answer the following question", "Meta Platforms"),
    "otlp/smol_deep_research_agent.json": ("UAsuauaUASUAUCUCua", "New task:", "Thought: We have already"),
    "otlp/tempo_export_with_batches.json": ("sucta", "list all helm releases", "There are two Helm"),
    "swe-agent/github_issue.traj.json": ("su" + "au" * 10, "Please solve this issue", "diff --git"),
    "swe-agent/marshmallow-code__marshmallow-1867.traj": ("su" + "ct" * 11, "We're currently", "diff --git"),
    "swe-agent/pydicom__pydicom-1458.traj": ("ss" + "ua" * 12, "We're currently", "The `reproduce_bug.py`"),
}


def letter(turn):
    name = "c" if turn.tool_calls else {"system": "s", "human": "u", "ai": "a", "tool": "t"}[turn.role]
    return name.upper() if turn.agent else name


def test_no_file_is_left_out():
    assert {str(path.relative_to(PUBLIC)) for path in PUBLIC.glob("*/*")} == EXPECTED.keys()


@pytest.mark.parametrize("name", EXPECTED)
def test_file_gives_its_conversation(name):
    shape, request, ending = EXPECTED[name]
    [trajectory], [report] = read((PUBLIC / name).read_bytes(), name=name)
    assert (report.rejections, report.note) == ([], "")
    assert "".join(map(letter, trajectory.turns)) == shape
    assert next(t.text for t in trajectory.turns if letter(t) == "u").strip().startswith(request)
    assert trajectory.turns[-1].text.strip().startswith(ending)
