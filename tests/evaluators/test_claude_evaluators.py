import pytest

from engine.datasets import examples
from engine.evaluators import evaluators
from engine.evaluators.drafting import ATTEMPTS, write_with_claude
from engine.evaluators.trials import QUESTION_CASES
from engine.issues import triage
from engine.runs.proposals import propose
from engine.runtime.jobs import Progress
from store import evaluator_results
from store.errors import TracesiftError
from store.records.evaluator import Check
from tests.support.builders import stored
from tests.support.claude_stand_in import emptiest, prompt_of, refusal, schema_of
from tests.support.shop import LOOP_CODE, chat
from tests.support.stand_in import in_turn

BLIND_CODE = "def evaluate(trace):\n    return False"


def draft(code="", question=""):
    assertions = [{"key": "must_stop", "comment": "The agent must stop after one look."}]
    return {"code": code, "question": question, "assertions": assertions, "note": "It counts calls."}


def writing(*replies):
    script = in_turn(*replies)
    return lambda body: script(body) if schema_of(body)["title"] == "EvaluatorDraft" else emptiest(body)


def drafts_asked(claude):
    return [body for body in claude.requests if schema_of(body)["title"] == "EvaluatorDraft"]


def own_issue(db, size=3):
    chats = stored(db, *(chat(f"c-{n}", loops=n < size) for n in range(2 * size)))
    return triage.create_issue(db, "It dithers", "flawed_plan", "low", {c.key: [] for c in chats[:size]}).id


def test_claude_revises_its_code_until_it_passes(db, claude):
    issue = own_issue(db)
    claude.script = writing(draft("def evaluate(:"), draft(BLIND_CODE), draft(LOOP_CODE))
    for _ in range(2):
        propose(db, "claude", Progress())
    evaluator = evaluators.for_issue(db, issue)
    assert (evaluator.checks, evaluator.author) == ([Check(code=LOOP_CODE)], "claude")
    _, second, third = map(prompt_of, claude.requests)
    assert "SyntaxError" in second
    assert "caught 0 of 3" in third
    assert evaluator_results.figures(db, [issue])[issue].caught == 3
    assert "must_stop" in [assertion.key for assertion in next(examples.of_issue(db, issue)).assertions]


def test_claude_says_when_it_could_not_and_the_question_stays(db, claude):
    issue = own_issue(db)
    claude.script = writing(draft(BLIND_CODE))
    for _ in range(2):
        propose(db, "claude", Progress())
    evaluator = evaluators.for_issue(db, issue)
    assert evaluator.kind == "question"
    assert "could not write code" in evaluator.note
    assert len(drafts_asked(claude)) == ATTEMPTS


def test_a_refusal_is_retried_by_the_next_run(db, claude):
    issue = own_issue(db)
    claude.script = writing(refusal(), draft(question="The agent looked many times."))
    propose(db, "claude", progress := Progress())
    assert "refused" in progress.notes[0]
    propose(db, "claude", Progress())
    assert evaluators.for_issue(db, issue).checks == [Check(question="The agent looked many times.")]


def test_calls_do_not_grow_with_the_evidence(db, claude):
    issue = own_issue(db, size=5 * QUESTION_CASES)
    claude.script = writing(draft(question="The agent looked many times."))
    propose(db, "claude", Progress())
    figures = evaluator_results.figures(db, [issue])[issue]
    assert (figures.evidence, figures.untested) == (QUESTION_CASES, 8 * QUESTION_CASES)
    asked = len(claude.requests)
    assert asked <= 1 + 4 * QUESTION_CASES
    propose(db, "claude", Progress())
    assert len(claude.requests) == asked


def test_a_rule_needs_no_call_and_a_key_is_no_consent(db, issue, claude):
    propose(db, "claude", Progress())
    with pytest.raises(TracesiftError, match="Choose Claude"):
        write_with_claude(db, issue, Progress())
    assert claude.requests == []
    claude.script = writing(draft(LOOP_CODE))
    write_with_claude(db, issue, Progress(), "claude")
    assert evaluators.for_issue(db, issue).kind == "code"
