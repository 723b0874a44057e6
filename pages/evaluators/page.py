"""Evaluators: each issue's, with its test and what it has caught."""

import streamlit as st
from markupsafe import Markup

from engine.evaluators import evaluators
from engine.runtime.jobs import Progress
from engine.search import selection
from engine.text.display import shorten
from pages.evaluators.panel import JOB, evaluator_panel, kind_badges, state_badge, test_new_cases
from pages.widgets.badges import badge
from pages.widgets.controls import HOSTED_NOTICE, row, switch
from pages.widgets.empty import empty_state, needs_traces
from pages.widgets.jobs import is_running, launch, show_job
from pages.widgets.links import issue_url, link, page_url, show_link
from pages.widgets.numbers import counted, percent
from pages.widgets.run_button import RUN_JOB, run_button
from pages.widgets.session import current_db
from pages.widgets.table import Column, Row, clear_selection, page_offset, show_pager, show_table
from pages.widgets.text import muted, page_header, show_text
from pages.widgets.uploads import check_uploads
from pages.widgets.url import int_param
from store import evaluator_results, issues, searches
from store.database import Database
from store.records.evaluator import Evaluator, Figures
from store.records.issue import Issue

PAGE_SIZE = 50
TABS = {"all": "Evaluators", "file": "Try on a file"}
COLUMNS = (
    Column("Issue", "main"),
    Column("Kind"),
    Column("State"),
    Column("Catches", "number"),
    Column("False alarms", "number"),
    Column("People's verdicts", "number"),
    Column("Hit rate", "number"),
)


def show() -> None:
    db = current_db()
    if issue_id := int_param("issue"):
        show_link("Evaluators", page_url("evaluators"), icon="arrow_back")
        issue = issues.get(db, issue_id)
        with page_header(issue.name, f"The evaluator of issue #{issue.id}"):
            show_link("Open the issue", issue_url(issue.id), look="button")
        evaluator_panel(db, issue)
        return
    with page_header(
        "Evaluators", "One for each issue. Once enabled, it scores every import and can guard your CI."
    ):
        _from_search(db)
    if needs_traces(db):
        return
    if not (listed := evaluators.listed(db)):
        show_job(db, JOB)
        show_job(db, RUN_JOB)
        with empty_state(
            "No evaluators yet", "A run proposes and tests one for each issue that it finds.", icon="rule"
        ):
            run_button(db)
        return
    with (bar := row()):
        tab = switch("tab", TABS)
    if tab == "file":
        _try_on_file(db)
    else:
        _show_list(db, listed, bar)


def _show_list(
    db: Database, listed: list[tuple[Issue, Evaluator]], bar: "st.delta_generator.DeltaGenerator"
) -> None:
    listed.sort(key=lambda pair: not pair[1].enabled)
    shown = listed[page_offset(len(listed), PAGE_SIZE) :][:PAGE_SIZE]
    test_new_cases(db, [evaluator for _, evaluator in shown])
    show_job(db, JOB)
    figures, totals = (
        evaluator_results.figures(db, [i.id for i, _ in shown]),
        evaluator_results.monitor_totals(db),
    )
    rows = [_row(issue, e, figures[issue.id], totals.get(issue.id, (0, 0, 0))) for issue, e in shown]
    ticked = show_table(COLUMNS, rows, key="evaluators", selectable=True)
    show_pager(len(listed), PAGE_SIZE)
    st.caption(
        "Catches and false alarms are against the board, where a rule mostly agrees with the detector that it came "
        "from. Only the verdicts column rests on people."
    )
    hosted = any(e.issue in ticked and evaluators.is_hosted(db, e) for _, e in shown)
    bar.space("stretch")
    if hosted:
        bar.caption(HOSTED_NOTICE)
    if bar.button("Disable", disabled=not ticked):
        evaluators.disable(db, ticked)
        clear_selection("evaluators")
        st.rerun()
    if bar.button("Enable", type="primary", disabled=not ticked or is_running(db, JOB)):
        clear_selection("evaluators")
        launch(db, JOB, lambda progress: evaluators.enable(db, ticked, progress))


def _row(issue: Issue, evaluator: Evaluator, figures: Figures, totals: tuple[int, int, int]) -> Row:
    hits, scored, errors = totals
    judged = figures.confirmed + figures.cleared
    agreed = figures.confirmed_caught + figures.cleared - figures.cleared_flagged
    cells = [
        Markup("{} {}").format(muted(f"#{issue.id}"), issue.name),
        Markup(" ").join(kind_badges(evaluator)),
        badge(counted(errors, "error"), "red", "error")
        if errors and evaluator.enabled
        else state_badge(evaluator, issue),
        f"{figures.caught:,} of {figures.evidence:,}" if figures.evidence else muted("–"),
        f"{figures.false_alarms:,} in {figures.clean:,}" if figures.clean else muted("–"),
        f"Right on {agreed:,} of {judged:,}" if judged else muted("None yet"),
        Markup("{} {}").format(percent(hits / scored), muted(f"of {scored:,}")) if scored else muted("–"),
    ]
    return Row(cells, page_url("evaluators", issue=issue.id), issue.id)


def _from_search(db: Database) -> None:
    saved = {search.id: search for search in searches.list_searches(db)}

    def work(progress: Progress) -> None:
        search = saved[chosen]
        issue = evaluators.from_search(
            db, search.question, selection.matches(db, search, progress), search.name
        )
        evaluators.run_test(db, [issue.id], progress)

    key = f"from-search-{is_running(db, JOB)}"  # a new key closes the popover
    with (
        st.popover("From a saved search", icon=":material/saved_search:", key=key, on_change="rerun"),
        st.container(width=380),
    ):
        if not saved:
            show_link("Search for a behaviour first", page_url("search"), icon="search")
            return
        chosen = st.selectbox(
            "Saved search", list(saved), format_func=lambda id: saved[id].name or saved[id].question
        )
        st.caption(
            "Its matches become a new issue, whose evaluator asks the project's judge the same question."
        )
        if st.button("Create evaluator", type="primary", disabled=is_running(db, JOB)):
            launch(db, JOB, work)


def _try_on_file(db: Database) -> None:
    from engine.evaluators.file_checks import evaluate_files

    show_text(
        "Run the enabled evaluators on traces without importing them. In CI: tracesift evaluate FILE.",
        quiet=True,
    )
    found = check_uploads(
        db, "evaluate a file", "Evaluate", lambda paths, progress: evaluate_files(db, paths, progress)
    )
    if not found:
        return
    summary = f"{counted(len(found.hits), 'hit')} in {counted(found.conversations, 'conversation')}."
    (st.warning if found.hits or found.errors else st.success)(summary)
    if found.hits:
        rows = [
            Row(
                [
                    shorten(hit["id"], 30),
                    link(f"#{hit['issue']} {shorten(hit['name'], 50)}", issue_url(hit["issue"])),
                    hit["reason"],
                ]
            )
            for hit in found.hits[page_offset(len(found.hits), PAGE_SIZE) :][:PAGE_SIZE]
        ]
        show_table([Column("Conversation"), Column("Issue"), Column("Reason", "main")], rows, key="file-hits")
        show_pager(len(found.hits), PAGE_SIZE)
