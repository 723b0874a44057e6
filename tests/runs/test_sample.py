import gzip

from engine.runs.sample import SAMPLE, load_sample
from engine.runtime.jobs import Progress
from sample_data.generate import sample_text
from store import issues


def test_the_shipped_sample_is_what_its_script_writes():
    assert gzip.decompress(SAMPLE.read_bytes()).decode() == sample_text()


def test_the_sample_opens_with_each_of_its_failures_on_the_board(db):
    load_sample(db, Progress())
    categories = [issue.category for issue in issues.list_issues(db)]
    assert set(categories) >= {
        "agent_looping",
        "context_explosion",
        "feature_gap",
        "guardrail_bypass",
        "incorrect_tool_args",
        "pii_leak",
        "response_truncation",
        "silent_tool_error",
    }
    assert {"hallucination", "missing_tool"} & set(categories)
    assert len(categories) <= 12
