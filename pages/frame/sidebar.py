"""The sidebar: the project switcher, the pages and the running jobs."""

from itertools import groupby

import streamlit as st
from markupsafe import Markup

from engine.runtime.jobs import latest_jobs, running_jobs
from engine.runtime.projects import DEFAULT_PROJECT, delete_project, open_project, project_names
from engine.text.display import shorten
from pages.frame.errors import errors_shown
from pages.frame.screens import SCREENS
from pages.widgets.jobs import is_running, redraw_for_ended_job, show_progress
from pages.widgets.links import go, page_url
from pages.widgets.session import current_project, forget_drafts
from pages.widgets.text import icon, literal
from store.database import Database
from store.errors import TracesiftError

JOB_POLL_SECONDS = 1


def show_sidebar(current_path: str) -> None:
    _project_switcher(current_path)
    items = []
    for section, paths in groupby(SCREENS, lambda path: SCREENS[path].section):
        items += [Markup("<h6>{}</h6>").format(section)] if section else []
        items += [
            _item(SCREENS[path].title, page_url(path), SCREENS[path].icon, path == current_path)
            for path in paths
        ]
    st.html(Markup('<nav class="ts-nav" aria-label="Pages">{}</nav>').format(Markup().join(items)))


def show_running_jobs(db: Database) -> None:
    if names := {name for name in latest_jobs(db) if is_running(db, name)}:
        _poll_jobs(db, names)


@st.fragment(run_every=JOB_POLL_SECONDS)
def _poll_jobs(db: Database, names: set[str]) -> None:
    jobs = running_jobs(db)
    if names - jobs.keys():
        redraw_for_ended_job()  # whichever page is open may have something new to show
    for name, job in jobs.items():
        with st.container(border=True, gap="xxsmall", key=f"sidebar-job-{name}"):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.markdown(f"**{literal(shorten(name, 30).capitalize())}**", width="stretch")
                st.button("Cancel", key=f"sidebar-stop-{name}", type="tertiary", on_click=job.cancel)
            show_progress(job.progress)


def _item(label: str, url: str, icon_name: str, current: bool) -> Markup:
    return Markup('<a href="{}" aria-current="{}">{}<bdi>{}</bdi></a>').format(
        url, "page" if current else "false", icon(icon_name), label
    )


def _project_switcher(current_path: str) -> None:
    project, names = current_project(), project_names()
    menu = st.popover(
        literal(project),
        icon=":material/folder:",
        width="stretch",
        key=f"projects-{project}",
        on_change="rerun",
    )
    if not menu.open:
        return
    with menu, st.container(width=260), errors_shown():
        items = [
            _item(name, page_url(current_path, project=name), "folder", name == project) for name in names
        ]
        st.html(Markup('<nav class="ts-nav" aria-label="Projects">{}</nav>').format(Markup().join(items)))
        with st.form("new-project", border=False):
            name = st.text_input("New project", placeholder="Name").strip()
            if st.form_submit_button("Create project", icon=":material/add:", width="stretch"):
                if name in names:
                    raise TracesiftError(f"There is already a project named {name!r}.")
                open_project(name, create=True)
                go(page_url(project=name))
        if project in names:
            with st.expander("Delete this project"):
                _delete_form(project)


def _delete_form(project: str) -> None:
    st.markdown(f"This deletes every conversation, issue and dataset in **{literal(project)}** for good.")
    if st.button("Delete for good", icon=":material/delete:", width="stretch"):
        delete_project(project)
        forget_drafts()
        go(page_url(project=first_project()))


def first_project(preferred: str | None = None) -> str:
    """The project to show where the URL names none."""
    names = project_names()
    return next((name for name in (preferred, DEFAULT_PROJECT, *names) if name in names), DEFAULT_PROJECT)
