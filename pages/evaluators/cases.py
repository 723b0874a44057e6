"""An evaluator's test, case by case, with a person's verdict a tick away."""

from collections.abc import Callable

import streamlit as st
from markupsafe import Markup

from engine.evaluators.verdicts import give_verdict
from engine.text.display import shorten
from pages.widgets.badges import Colour, badge
from pages.widgets.controls import errors_in_place, row, switch
from pages.widgets.links import trajectory_url
from pages.widgets.table import Column, Row, clear_selection, page_offset, show_pager, show_table
from pages.widgets.text import muted, show_text
from store import evaluator_results, trajectories
from store.database import Database
from store.records.evaluator import Case, Grade
from store.records.filters import Filters
from store.records.issue import Issue

PAGE_SIZE = 15
COLUMNS = (
    Column("Result"),
    Column("Conversation"),
    Column("What it found, or the request", "main"),
    Column("Case"),
)
COLOURS: dict[Grade, Colour] = {"PASS": "green", "FAIL": "red", "SKIPPED": "gray"}
VIEWS: dict[str, Callable[[Case], bool]] = {
    "evidence": lambda case: case.is_evidence,
    "clean": lambda case: not case.is_evidence,
    "failed": lambda case: case.grade == "FAIL",
    "skipped": lambda case: case.grade == "SKIPPED",
}


def show_cases(db: Database, issue: Issue) -> None:
    cases = evaluator_results.cases(db, issue.id)
    groups = {name: list(filter(holds, cases)) for name, holds in VIEWS.items()}
    st.markdown("##### Test cases")
    with (bar := row()):
        view = switch(
            "cases", {name: f"{name.capitalize()} {len(group):,}" for name, group in groups.items()}
        )
    if not groups[view]:
        show_text(f"No {view} cases.", quiet=True)
        return
    ordered = sorted(groups[view], key=lambda case: ("FAIL", "PASS", "SKIPPED").index(case.grade))
    shown = ordered[page_offset(len(ordered), PAGE_SIZE) :][:PAGE_SIZE]
    requests = {
        s.key: s.request for s in trajectories.summaries(db, Filters(keys=[c.trajectory for c in shown]))
    }
    table = f"cases-{issue.id}"
    ticked = show_table(
        COLUMNS, [_row(c, requests.get(c.trajectory, "")) for c in shown], key=table, selectable=True
    )
    show_pager(len(ordered), PAGE_SIZE)
    bar.space("stretch")
    for label, icon, shows_it in (("Shows the failure", "flag", True), ("Does not show it", "block", False)):
        if bar.button(label, icon=f":material/{icon}:", disabled=not ticked or bool(issue.merged_into)):
            with errors_in_place():
                give_verdict(db, issue.id, ticked, shows_it=shows_it)
                clear_selection(table)
                st.rerun()


def _row(case: Case, request: str) -> Row:
    if case.verdict is None:
        kind = muted("Evidence" if case.is_evidence else "Clean")
    else:
        kind = badge("Confirmed" if case.verdict else "Ruled out", "blue", "person")
    cells = [
        badge(case.grade if case.outcome else "Not read", COLOURS[case.grade]),
        Markup('<span class="ts-id">{}</span>').format(shorten(case.id, 24)),
        shorten(case.reason, 300) or muted(shorten(request, 200) or "No user message"),
        kind,
    ]
    return Row(cells, trajectory_url(case.trajectory, case.turns), case.trajectory)
