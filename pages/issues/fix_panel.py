"""An issue's fix: the fix agent's diff, or a brief for a coding agent."""

import streamlit as st
from markupsafe import Markup

from engine.fixes import fixes, repository
from engine.issues import triage
from engine.runtime.jobs import Progress
from pages.settings.repository import repository_form
from pages.widgets.badges import badge
from pages.widgets.controls import confirmed, errors_in_place, row
from pages.widgets.empty import empty_state
from pages.widgets.jobs import is_running, launch, show_job
from pages.widgets.numbers import ago
from pages.widgets.text import literal, muted, show_line, show_text
from store import fixes as stored_fixes
from store import settings
from store.database import Database
from store.records.fix import Fix
from store.records.issue import Issue


def fix_panel(db: Database, issue: Issue) -> None:
    job = f"fix for #{issue.id}"
    fix = stored_fixes.find(db, issue.id)
    with row():
        _show_repository(db)
        with st.container(horizontal=True, width="content"):
            connection_button(db)
            if fix:
                _ask_button(db, issue, job, "Propose again")
    show_job(db, job)
    if fix and fix.kind == "diff":
        _show_diff(db, fix)
    elif fix:
        _show_brief(fix)
    elif not is_running(db, job):
        obstacle = fixes.agent_obstacle(db)
        brief = f"You get a brief for a coding agent: the cause, evidence and where to look. {obstacle}"
        diff = (
            "The fix agent edits a throwaway clone of the repository, and returns a diff with its reasoning."
        )
        with empty_state("No fix yet", brief if obstacle else diff, icon="build"):
            _ask_button(db, issue, job, "Ask for a fix")


def connection_button(db: Database) -> None:
    chosen = settings.load(db)
    label = "Repository" if chosen.repository else "Connect a repository"
    popover = st.popover(
        label, icon=":material/account_tree:", key=f"repository-{bool(chosen.repository)}", on_change="rerun"
    )
    with popover, st.container(width=420):
        repository_form(db)


def _show_repository(db: Database) -> None:
    chosen = settings.load(db)
    if not chosen.repository:
        show_line(muted("No repository is connected."))
        return
    show_line(
        Markup('<span class="ts-id">{}</span>').format(chosen.repository),
        chosen.repository_branch and badge(chosen.repository_branch, icon="fork_right"),
        chosen.repository_folder and badge(chosen.repository_folder, icon="folder"),
    )


def _ask_button(db: Database, issue: Issue, job: str, label: str) -> None:
    def work(progress: Progress) -> None:
        triage.tag(db, [issue.id], triage.NEEDS_FIX)
        fixes.propose_fix(db, issue.id, progress)

    disabled = is_running(db, job) or bool(issue.merged_into)
    if fixes.agent_obstacle(db):
        asked = st.button(label, icon=":material/build:", disabled=disabled)
    else:
        from engine.fixes.fix_agent import estimate_fix

        warning = f"Evidence and the files that it reads are sent to Claude. Usually {estimate_fix(db)}."
        asked = confirmed(label, warning, "Start the fix agent", icon="build", key="fix", disabled=disabled)
    if asked:
        launch(db, job, work)


def _show_diff(db: Database, fix: Fix) -> None:
    show_line(
        Markup("<b>{}</b>").format(fix.title),
        muted(f"{ago(fix.created_at)}, from commit {fix.commit[:8]}. Nothing was run to test it."),
    )
    show_text(fix.reasoning)
    st.code(fix.diff, "diff")
    if fix.branch:
        st.success(f"On the branch {literal(fix.branch)}.", icon=":material/check_circle:")
    connected = repository.connected(db)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        branch = st.text_input(
            "New branch", fixes.default_branch(fix.issue), key=f"branch-{fix.issue}", width=280
        )
        label = "Push to a new branch" if connected and not connected.is_local else "Apply to a new branch"
        apply = st.button(
            label, type="primary", disabled=not connected, help="Your working tree is not touched."
        )
        st.download_button("Download diff", fix.diff, f"issue-{fix.issue}.diff", icon=":material/download:")
    if apply:
        with errors_in_place(), st.spinner("Applying"):
            fixes.apply_fix(db, fix.issue, branch)
            st.rerun()
    with st.expander("The brief that it worked from"):
        st.code(fix.brief, "markdown", wrap_lines=True)


def _show_brief(fix: Fix) -> None:
    with row():
        show_line(
            Markup("<b>Fix brief</b>"),
            muted(f"Paste it into a coding agent. Personal data is masked. {fix.note}"),
        )
        st.download_button(
            "Download brief", fix.brief, f"issue-{fix.issue}-brief.md", icon=":material/download:"
        )
    if fix.reasoning:
        show_text(fix.reasoning)
    st.code(fix.brief, "markdown", wrap_lines=True)
