"""Small things that these pages share."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import streamlit as st
from markupsafe import Markup
from streamlit.runtime.uploaded_file_manager import UploadedFile

from engine.jobs import Progress, start_job
from pages.widgets.jobs import is_running, show_job
from pages.widgets.text import literal
from pages.widgets.url import Choice, bound, choice_param
from store import issues, settings
from store.database import Database
from store.errors import TracesiftError

HOSTED_NOTICE = "Trace text is sent to the project's hosted judge. It stops at the spend cap in Settings."


def row() -> "st.delta_generator.DeltaGenerator":
    return st.container(horizontal=True, vertical_alignment="center")


def switch(name: str, labels: Mapping[Choice, str]) -> Choice:
    """One of a few views, kept in the URL under that name."""
    chosen = choice_param(name, list(labels))
    st.segmented_control(
        name.capitalize(),
        list(labels),
        format_func=labels.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bound(name, chosen),
    )
    return chosen


def figure(label: str, value: str, explanation: str) -> None:
    card = (
        '<div class="ts-muted">{}</div><div style="font-size:1.2rem;font-weight:600;margin:.1rem 0">{}</div>'
    )
    with st.container(border=True, height="stretch"):
        below = Markup('<div class="ts-muted" style="font-size:.88rem">{}</div>').format(explanation)
        st.html(Markup(card).format(label, value) + below)


@contextmanager
def errors_in_place() -> Iterator[None]:
    """Show what went wrong beside the control, and draw the rest of the page."""
    try:
        yield
    except TracesiftError as error:
        st.error(literal(error))


def confirmed(label: str, warning: str, action: str, *, icon: str, key: str, disabled: bool = False) -> bool:
    """A button that says what will happen first. True once the person goes ahead."""
    rounds = st.session_state.get(f"{key}-round", 0)  # a new key closes the popover
    with (
        st.popover(
            label, icon=f":material/{icon}:", key=f"{key}-{rounds}", on_change="rerun", disabled=disabled
        ),
        st.container(width=340),
    ):
        st.markdown(literal(warning))
        if agreed := st.button(action, key=f"{key}-agree-{rounds}", type="primary"):
            st.session_state[f"{key}-round"] = rounds + 1
    return agreed


def launch(db: Database, name: str, work: Callable[[Progress], Any]) -> None:
    start_job(db, name, work)
    st.rerun()


def issue_form(db: Database, kind: str) -> tuple[str, int] | None:
    """A name and an issue for a new dataset or queue, once they are submitted."""
    names = {issue.id: issue.name for issue in issues.list_issues(db)}
    with (
        st.popover(f"New {kind}", icon=":material/add:", type="primary", disabled=not names),
        st.form(f"new-{kind}", border=False, width=380),
    ):
        name = st.text_input("Name")
        issue_id = st.selectbox("From the issue", list(names), format_func=lambda id: f"#{id} {names[id]}")
        st.caption("Search results, clusters and the trace list can be added too, from their own pages.")
        return (name, issue_id) if st.form_submit_button("Create", type="primary") and issue_id else None


def check_uploads(
    db: Database, name: str, label: str, work: Callable[[Sequence[Path], Progress], Any]
) -> Any:
    """Upload exports, and run `work` on them as a job. Returns its result once there is one."""
    files = st.file_uploader("Trace exports", accept_multiple_files=True, key=f"upload-{name}")
    if settings.load(db).judge != "local":
        st.caption(f"For questions: {HOSTED_NOTICE}")
    if st.button(label, type="primary", disabled=not files or is_running(db, name)):
        launch(db, name, lambda progress: _on_copies(files, lambda paths: work(paths, progress)))
    job = show_job(db, name)
    return job.result if job else None


def _on_copies(files: Sequence[UploadedFile], work: Callable[[Sequence[Path]], Any]) -> Any:
    with tempfile.TemporaryDirectory(prefix="tracesift-upload-") as folder:
        paths = [
            Path(folder, f"{number}-{Path(file.name).name[-100:]}") for number, file in enumerate(files, 1)
        ]
        for path, file in zip(paths, files, strict=True):
            path.write_bytes(file.getvalue())
        return work(paths)
