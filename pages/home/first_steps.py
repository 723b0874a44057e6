"""A new project's way in: import, the onboarding questions, and the first run."""

import streamlit as st
from markupsafe import Markup

from engine.overview.onboarding import QUESTIONS, save_answers
from engine.runs.demo import DEMO_PROJECT, prepare_demo
from engine.runs.status import Status
from engine.runtime.jobs import start_job
from engine.runtime.projects import open_project
from pages.widgets.links import go, page_url, show_link
from pages.widgets.numbers import counted
from pages.widgets.run_button import run_button
from pages.widgets.text import icon, muted
from store import overview
from store.database import Database

SAMPLE_JOB = "sample"


def show_first_steps(db: Database, status: Status) -> None:
    imported, answered = status.conversations > 0, overview.latest_number(db) > 0
    with st.container(border=True):
        if imported:
            with _step(
                1, "Import traces", f"{counted(status.conversations, 'conversation')} so far.", done=True
            ):
                show_link("Import more", page_url("import"), look="button")
        else:
            with _step(
                1,
                "Import traces",
                "Exports from your tracing tool, or plain chat logs. They stay on this machine.",
            ):
                if st.button("Try the sample", help="Opens a synthetic support agent in the project “demo”."):
                    _open_sample()
                show_link("Import traces", page_url("import"), icon="upload", look="primary")
    with st.container(border=True):
        with _step(
            2,
            "Describe your agent",
            "Optional. Your answers start the Agent Overview, which guides every run.",
            done=answered,
        ):
            if answered:
                show_link("Edit the answers", page_url("overview"), look="button")
        if imported and not answered:
            _ask(db)
    with (
        st.container(border=True),
        _step(3, "Run the analysis", "It finds the failures that recur, and groups them into issues."),
    ):
        run_button(db, primary=imported, on_click=lambda: _save_answers(db))


def _step(number: int, title: str, advice: str, *, done: bool = False) -> "st.delta_generator.DeltaGenerator":
    row = st.container(horizontal=True, vertical_alignment="center")
    row.html(
        Markup(
            '<div class="ts-step"><span class="ts-avatar ts-{}">{}</span><div><b>{}</b><br>{}</div></div>'
        ).format("green" if done else "violet", icon("check") if done else number, title, muted(advice))
    )
    return row


def _ask(db: Database) -> None:
    """Not a form, so that going straight to the run can save the answers too."""
    with st.grid(2):
        for question in QUESTIONS:
            st.text_area(question.text, placeholder=question.example, height=90, key=f"answer-{question.key}")
    st.button("Save answers", on_click=_save_answers, args=[db])


def _save_answers(db: Database) -> None:
    save_answers(
        db, {question.key: st.session_state.pop(f"answer-{question.key}", "") for question in QUESTIONS}
    )


def _open_sample() -> None:
    demo = open_project(DEMO_PROJECT, create=True)
    start_job(demo, SAMPLE_JOB, lambda progress: prepare_demo(demo, progress))
    go(page_url(project=DEMO_PROJECT))
