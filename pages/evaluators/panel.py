"""One evaluator: what it checks, how its test went, and its rate."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from engine.evaluators import evaluators, trials
from engine.evaluators.report import describe_check
from engine.runtime.jobs import find_job, start_job
from pages.evaluators.cases import show_cases
from pages.evaluators.check_editor import close_editor, is_editing, open_editor, show_editor
from pages.evaluators.rate import show_rate
from pages.widgets.badges import badge
from pages.widgets.controls import HOSTED_NOTICE, confirmed, figure, row
from pages.widgets.jobs import is_running, launch, show_job
from pages.widgets.numbers import counted
from pages.widgets.text import literal, muted, show_line, show_text
from store import evaluator_results, settings
from store.database import Database
from store.records.evaluator import Evaluator, Figures
from store.records.issue import Issue

JOB = "evaluators"
KIND_ICONS = {"rule": "rule", "code": "code", "question": "help"}
AUTHORS = {"run": "Proposed by Tracesift", "claude": "Written by Claude", "person": "Edited by a person"}


def evaluator_panel(db: Database, issue: Issue) -> None:
    evaluator = evaluators.for_issue(db, issue.id)
    test_new_cases(db, [evaluator])
    figures = evaluator_results.figures(db, [issue.id])[issue.id]
    with row():
        show_line(state_badge(evaluator, issue), *kind_badges(evaluator), muted(AUTHORS[evaluator.author]))
        with st.container(horizontal=True, width="content"):
            _buttons(db, evaluator, figures)
    show_job(db, JOB)
    if not is_editing(issue.id):
        _show_checks(evaluator)
    elif show_editor(db, evaluator):
        launch(db, JOB, lambda progress: evaluators.run_test(db, [issue.id], progress))
    _show_figures(evaluator, figures)
    if evaluator.enabled:
        show_rate(db, evaluator, JOB)
    show_cases(db, issue)


def test_new_cases(db: Database, shown: Sequence[Evaluator]) -> None:
    """Keep the figures up to date where that costs nothing. After a failure or Stop, it waits to be asked."""
    job = find_job(db, JOB)
    if is_running(db, JOB) or (job and job.error):
        return
    if stale := list(trials.pending(db, [e for e in shown if not evaluators.is_hosted(db, e)])):
        start_job(db, JOB, lambda progress: evaluators.run_test(db, stale, progress))


def state_badge(evaluator: Evaluator, issue: Issue) -> Markup:
    if not evaluator.enabled:
        return badge("Not enabled")
    return (
        badge("Paused: issue dismissed", "orange")
        if issue.is_dismissed
        else badge("Enabled", "green", "check")
    )


def kind_badges(evaluator: Evaluator) -> list[Markup]:
    kinds = dict.fromkeys(check.kind for check in evaluator.checks)
    return [badge(kind.capitalize(), "violet", KIND_ICONS[kind]) for kind in kinds]


def _buttons(db: Database, evaluator: Evaluator, figures: Figures) -> None:
    issue_id, busy = evaluator.issue, is_running(db, JOB)
    hosted = evaluators.is_hosted(db, evaluator)
    if settings.load(db).judge == "claude":
        from engine.evaluators.drafting import estimate_draft, write_with_claude

        warning = (
            f"If its code passes, it replaces this evaluator. Up to {estimate_draft(db)}. {HOSTED_NOTICE}"
        )
        if confirmed("Ask Claude", warning, "Write it", icon="auto_awesome", key="write", disabled=busy):
            close_editor(issue_id)
            launch(db, JOB, lambda progress: write_with_claude(db, issue_id, progress))
    if figures.skipped or (figures.untested and not busy):
        sample = trials.pending(db, [evaluator], retry=True).get(issue_id)
        keys = sample or trials.pending(db, [evaluator], everything=True).get(issue_id)
        label = "Test" if sample else "Test on all"
        if keys and (
            confirmed(
                label,
                evaluators.cost_of(db, keys) + f" {HOSTED_NOTICE}",
                "Start",
                icon="science",
                key="test",
                disabled=busy,
            )
            if hosted
            else st.button(label, icon=":material/science:", disabled=busy)
        ):
            launch(
                db, JOB, lambda progress: evaluators.run_test(db, [issue_id], progress, everything=not sample)
            )
    if not is_editing(issue_id):
        st.button("Edit evaluator", icon=":material/edit:", on_click=open_editor, args=[evaluator])
    if evaluator.enabled:
        st.button("Disable", on_click=evaluators.disable, args=(db, [issue_id]))
    elif (
        confirmed(
            "Enable",
            f"Every later import is read. {HOSTED_NOTICE}",
            "Enable it",
            icon="check",
            key="enable",
            disabled=busy,
        )
        if hosted
        else st.button(
            "Enable",
            type="primary",
            disabled=busy,
            help="Score every later import, and add hits to the issue.",
        )
    ):
        launch(db, JOB, lambda progress: evaluators.enable(db, [issue_id], progress))


def _show_checks(evaluator: Evaluator) -> None:
    for check in evaluator.checks:
        if check.code is not None:
            st.code(check.code, "python", line_numbers=True)
        else:
            with st.container(border=True):
                show_text(
                    describe_check(check)
                    if check.rule
                    else f"Fails when the judge finds that: {check.question}"
                )
    if evaluator.note and evaluator.author != "person":
        st.caption(literal(evaluator.note))


def _show_figures(evaluator: Evaluator, figures: Figures) -> None:
    if evaluator.author == "run" and evaluator.kind == "rule":
        basis = "This rule is the detector that found the evidence, so their agreement proves little."
    else:
        basis = "Compared with the issue's evidence, and with conversations that are not in it."
    if figures.untested:
        basis += f" {counted(figures.untested, 'case')} not read."
    board, people = st.columns(2)
    with board:
        figure("Against the board", trials.board_line(figures), basis)
    with people:
        figure(
            "On people's verdicts",
            trials.people_line(figures),
            "From verdicts below, flagged or removed evidence, accepted examples and review queues.",
        )
