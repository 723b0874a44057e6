import subprocess
import sys
from datetime import timedelta

import pytest

from engine.datasets import examples
from engine.evaluators import evaluators, rates
from engine.evaluators.report import evaluator_rows
from engine.evaluators.scoring import score_arrivals
from engine.evaluators.verdicts import give_verdict
from engine.issues import triage
from engine.issues.update import update_board
from engine.overview import document
from engine.queues import queues
from engine.runs.improvements import improvement_summary
from engine.runs.proposals import propose
from engine.runtime.jobs import Progress
from engine.screening.rules import apply_rule
from store import evaluator_results, evidence, issues, settings, trajectories, verdicts
from store.clock import now
from store.errors import TracesiftError
from store.records.evaluator import Check
from store.records.finding import Proposal, Rule
from store.references import remove_trajectories
from tests.support.builders import agent, conversation, stored, user
from tests.support.paths import ROOT
from tests.support.shop import LOOP_CODE, LOOP_RULE, START, chat, export_file


def figures(db, issue, *names):
    row = evaluator_rows(db, [issue])[0]
    return [row[name] for name in names]


def keys(db, *ids):
    return [trajectories.key_of(db, name) for name in ids]


def arrive(db, *chats):
    stored(db, *chats)
    score_arrivals(db, progress := Progress())
    return progress.notes


def test_a_run_leaves_a_tested_evaluator_and_examples(db, issue):
    assert {case.grade for case in evaluator_results.cases(db, issue)} == {"PASS"}
    summary = improvement_summary(db, issue)
    wanted = {"kind": "rule", "caught": 4, "evidence": 4, "false_alarms": 0, "clean": 8, "confirmed": 0}
    assert wanted.items() <= summary["evaluator"].items()
    assert len(summary["examples"]) == 4


def test_figures_on_peoples_verdicts_follow_those_verdicts(db, issue):
    people = ("confirmed_caught", "confirmed", "cleared_flagged", "cleared")
    examples.decide(db, issue, keys(db, "loop-0"), "accepted")
    triage.flag(db, issue, {keys(db, "fine-0")[0]: []})
    assert figures(db, issue, *people) == [1, 2, 0, 0]
    give_verdict(db, issue, keys(db, "loop-1"), shows_it=False)
    queues.add_to_queue(db, "q", keys(db, "fine-1"))
    queues.review(db, "q", *keys(db, "fine-1"), "good", "")
    assert figures(db, issue, *people) == [1, 2, 1, 2]
    triage.undo(db)
    assert figures(db, issue, *people) == [1, 2, 0, 1]


def test_a_false_alarm_can_be_ruled_out_without_becoming_evidence(db, issue):
    evaluators.edit(db, issue, [Check(code="def evaluate(trace):\n    return True")])
    assert figures(db, issue, "false_alarms") == [8]
    give_verdict(db, issue, keys(db, "fine-0"), shows_it=False)
    assert figures(db, issue, "evidence", "cleared_flagged", "cleared") == [4, 1, 1]
    triage.undo(db)
    assert figures(db, issue, "evidence", "false_alarms", "cleared") == [4, 8, 0]


def test_a_rules_test_follows_the_expected_lines(db, issue):
    line = "Looping on find_parcel is normal."
    document.add_items(db, "expected", [line])
    assert figures(db, issue, "caught") == [0]
    document.remove_item(db, "expected", line)
    assert figures(db, issue, "caught") == [4]


def test_a_run_keeps_a_persons_edit_until_it_is_reset(db, issue):
    evaluators.edit(db, issue, [Check(code=LOOP_CODE)])
    evaluators.enable(db, [issue], Progress())
    propose(db, "local", Progress())
    assert figures(db, issue, "kind", "enabled", "caught") == ["code", True, 4]
    evaluators.reset(db, issue)
    assert figures(db, issue, "kind", "enabled", "caught") == ["rule", True, 4]


@pytest.mark.parametrize(
    ("check", "message"),
    [
        (Check(code="def evaluate(:"), "SyntaxError"),
        (Check(code="x = 1"), "must define evaluate"),
        (Check(rule=Rule(detector="nothing")), "no detector"),
        (Check(question=" "), "A question needs"),
    ],
)
def test_an_unusable_edit_is_refused_and_the_old_evaluator_stays(db, issue, check, message):
    with pytest.raises(TracesiftError, match=message):
        evaluators.edit(db, issue, [check])
    assert figures(db, issue, "kind", "caught") == ["rule", 4]


def test_a_merged_issue_is_caught_by_the_rule_of_each_cause(db, issue):
    rule = Rule(detector="cut_off")
    cut = stored(
        db, conversation("cut", user("Explain."), agent("The first step is to", finish_reason="length"))
    )
    found = apply_rule(db, rule, cut)
    fields = {"name": "Cut off", "description": "", "category": "response_truncation", "severity": "low"}
    (other,) = update_board(
        db, [Proposal(signature=found[0].signature, findings=found, rule=rule, **fields)]
    ).created
    triage.merge(db, [issue], other)
    row = evaluator_rows(db, [other])[0]
    assert len(row["checks"]) == 2
    assert row["caught"] == row["evidence"] == len(evidence.trajectories_of(db, other))


def test_later_imports_are_scored_and_can_reopen_the_issue(db, issue):
    evaluators.enable(db, [issue], Progress())
    triage.close(db, [issue], "done")
    arrive(db, chat("old", loops=True), chat("calm", loops=False, started_at=now() + timedelta(hours=1)))
    assert issues.get(db, issue).status == "closed"
    assert "open again" in arrive(db, chat("new", loops=True, started_at=now() + timedelta(hours=1)))[0]
    assert "open, 6 conversations" in document.read(db).markdown
    assert set(keys(db, "old", "new")) <= set(evidence.trajectories_of(db, issue))
    assert arrive(db) == []


def test_the_rate_is_split_at_the_fix(db, issue):
    evaluators.enable(db, [issue], Progress())
    evaluators.set_fix_time(db, issue, START + timedelta(days=4))
    rate = rates.rate(db, evaluators.for_issue(db, issue))
    assert [(side.hits, side.scored) for side in (rate.before, rate.after)] == [(4, 8), (0, 4)]
    assert [period.hits for period in rate.periods] == [1, 1, 1, 1, 0, 0, 0, 0]


def test_enabling_charts_earlier_hits_but_does_not_file_them(db, issue):
    evaluators.edit(db, issue, [Check(code="def evaluate(trace):\n    return True")])
    evaluators.enable(db, [issue], Progress())
    assert figures(db, issue, "hits", "evidence") == [12, 4]


@pytest.mark.parametrize("stop", ["disable", "dismiss", "expect"])
def test_an_evaluator_files_nothing_that_a_person_turned_off(db, issue, stop):
    evaluators.enable(db, [issue], Progress())
    if stop == "disable":
        evaluators.disable(db, [issue])
    elif stop == "dismiss":
        triage.close(db, [issue], "incorrect")
    else:
        document.add_items(db, "expected", ["Looping on find_parcel is normal."])
    arrive(db, chat("new", loops=True))
    assert len(evidence.trajectories_of(db, issue)) == 4


def test_a_failing_evaluator_does_not_fail_an_import(db, issue, tracesift, tmp_path):
    evaluators.edit(db, issue, [Check(code="def evaluate(trace):\n    return 1 / 0 > 1")])
    evaluators.enable(db, [issue], Progress())
    file = export_file(tmp_path / "new.jsonl", chat("new", loops=True))
    done = tracesift.run("import", file)
    assert done.returncode == 0
    assert "ZeroDivisionError" in done.stderr
    assert "not every evaluator" in tracesift.error("evaluate", file)


def test_a_local_projects_import_asks_no_hosted_judge(db, issue, claude, monkeypatch):
    asked = []
    monkeypatch.setattr(
        "engine.judges.local.judge.LocalJudge.read", lambda *given: asked.append(given) or 1 / 0
    )
    settings.update(db, judge="claude")
    evaluators.edit(db, issue, [Check(question="The agent kept looking.")])
    evaluators.enable(db, [issue], Progress())
    settings.update(db, judge="local")
    assert "could not read" in arrive(db, chat("new", loops=True))[0]
    assert asked
    assert claude.requests == []


def test_an_import_with_nothing_enabled_loads_no_engine():
    script = "import sys, engine.runs.imports; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert not {"numpy", "pydantic_monty", "engine.issues.update"} & set(loaded)


def test_evaluate_exits_3_on_a_hit_and_stores_nothing(db, issue, tracesift, tmp_path):
    good = export_file(tmp_path / "good.jsonl", chat("a", loops=False))
    bad = export_file(tmp_path / "bad.jsonl", chat("a", loops=False), chat("b", loops=True))
    assert "No evaluator is enabled" in tracesift.error("evaluate", bad)
    tracesift("evaluators", "enable", "--issue", issue)
    before = trajectories.latest_revision(db), evaluator_results.monitor_totals(db)
    assert tracesift("evaluate", good) == []
    assert [(hit["id"], hit["issue"]) for hit in tracesift("evaluate", bad, exits=3)] == [("b", issue)]
    assert (trajectories.latest_revision(db), evaluator_results.monitor_totals(db)) == before
    (tmp_path / "empty.jsonl").write_text("")
    assert tracesift.run("evaluate", tmp_path / "empty.jsonl").returncode == 1


def test_the_commands_edit_test_and_report(issue, tracesift, tmp_path):
    (tmp_path / "check.py").write_text(LOOP_CODE)
    assert (
        tracesift("evaluators", "edit", "--issue", issue, "--code", tmp_path / "check.py")[0]["kind"]
        == "code"
    )
    assert [row["result"] for row in tracesift("evaluators", "test", "--issue", issue)] == ["PASS"] * 12
    assert tracesift("evaluators", "verdict", "--issue", issue, "loop-0", "--shows")[0]["confirmed"] == 1
    assert (
        tracesift("evaluators", "edit", "--issue", issue, "--rule", LOOP_RULE.model_dump_json())[0]["caught"]
        == 4
    )
    tracesift("evaluators", "enable", "--issue", issue)
    tracesift("evaluators", "fixed", "--issue", issue, "--at", "2026-03-06")
    assert [row["rate"] for row in tracesift("evaluators", "rate", "--issue", issue)][-2:] == [0.5, 0]
    assert "no issue 99" in tracesift.error("evaluators", "enable", "--issue", 99)


def test_a_persons_own_issue_gets_a_question(db, issue):
    own = triage.create_issue(db, "The agent is curt", "flawed_plan", "low", {1: []})
    assert evaluators.for_issue(db, own.id).checks == [Check(question="The agent is curt")]


def test_a_search_becomes_an_evaluator_and_only_its_marks_count_as_verdicts(db, issue):
    question = "The agent kept looking"
    verdicts.set_marks(db, question, [1], True)
    verdicts.set_marks(db, question, [5], False)
    made = evaluators.from_search(db, question, {1: [], 2: []})
    assert evaluators.from_search(db, question, {1: [], 2: []}).id == made.id
    assert evaluators.for_issue(db, made.id).checks[0].question == question
    cases = {
        case.trajectory: (case.is_evidence, case.verdict) for case in evaluator_results.cases(db, made.id)
    }
    assert [cases[key] for key in (1, 2, 5)] == [(True, True), (True, None), (False, False)]


def test_a_deleted_conversation_leaves_the_test_and_the_examples(db, issue):
    remove_trajectories(db, keys(db, "loop-0"))
    summary = improvement_summary(db, issue)
    assert (summary["evaluator"]["evidence"], len(summary["examples"])) == (3, 3)
