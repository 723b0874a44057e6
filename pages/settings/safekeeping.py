"""The Settings page's backup, restore and deletion."""

import io
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

import streamlit as st

from engine.runtime.jobs import start_job
from engine.runtime.projects import home
from engine.safekeeping.backups import backup_name, restore_backup, save_backup, write_backup
from pages.widgets.dialog import dialog
from pages.widgets.filters import filter_bar
from pages.widgets.jobs import is_running, show_job
from pages.widgets.links import page_url, show_link
from pages.widgets.numbers import counted
from pages.widgets.text import literal, show_text
from pages.widgets.trace_table import summary_table
from store import erasure, trajectories
from store.clock import now
from store.database import Database
from store.errors import TracesiftError
from store.records.filters import Filters

BACKUP_JOB = "backup"
RESTORE_JOB = "restore"
DELETE_JOB = "deletion"
LARGEST_DOWNLOAD_BYTES = 500 << 20  # Streamlit holds a download in memory
PREVIEW_ROWS = 10


def backup_and_deletion(db: Database) -> None:
    for title, section in (("Back up", _backup), ("Restore", _restore), ("Delete conversations", _deletion)):
        with st.container(border=True):
            st.markdown(f"**{title}**")
            section(db)


def delete_button(db: Database, keys: Sequence[int], *, key: str) -> None:
    """Asks first. The work is the job named DELETE_JOB."""
    disabled = not keys or is_running(db, DELETE_JOB)
    if st.button("Delete…", key=key, icon=":material/delete:", disabled=disabled):
        _confirm_deletion(db, keys)


def _backup(db: Database) -> None:
    show_text("One file with the conversations, issues, triage, evaluators and settings.", quiet=True)
    with st.container(horizontal=True):
        if db.path.stat().st_size <= LARGEST_DOWNLOAD_BYTES:
            st.download_button(
                "Download a backup",
                lambda: _backup_in_memory(db),
                backup_name(db),
                "application/zip",
                icon=":material/download:",
                on_click="ignore",
            )
        if st.button(
            "Save a backup on this machine", icon=":material/save:", disabled=is_running(db, BACKUP_JOB)
        ):
            _saved_folder().mkdir(exist_ok=True)
            start_job(db, BACKUP_JOB, lambda _: save_backup(db, _saved_folder())[0])
    job = show_job(db, BACKUP_JOB)
    if job and job.result:
        st.success(f"Saved as {literal(job.result)}")


def _saved_folder() -> Path:
    return home() / "backups"


def _backup_in_memory(db: Database) -> bytes:
    write_backup(db, out := io.BytesIO())
    return out.getvalue()


def _restore(db: Database) -> None:
    source = st.file_uploader("Backup file", type="zip")
    saved = None
    if not source and (paths := sorted(_saved_folder().glob("*.zip"), reverse=True)):
        saved = st.selectbox("Or one saved on this machine", paths, None, lambda path: path.name)
    if chosen := source or saved:
        name = st.text_input("Restore as project", f"{db.name[:55]} restored").strip()
        replace = st.checkbox("Replace the project of that name, destroying what is in it now")
        if st.button("Restore", icon=":material/history:", disabled=is_running(db, RESTORE_JOB) or not name):
            start_job(
                db, RESTORE_JOB, lambda progress: restore_backup(chosen, name, progress, replace=replace)
            )
    job = show_job(db, RESTORE_JOB)
    if job and job.result:
        restored, label = job.result
        st.success(f"Restored {counted(label.conversations, 'conversation')} as {literal(restored.name)}.")
        show_link("Open it", page_url(project=restored.name), look="button")


def _deletion(db: Database) -> None:
    from engine.safekeeping.deletion import select_conversations

    job = show_job(db, DELETE_JOB)
    if job and job.result:
        st.success(f"Deleted {counted(job.result, 'conversation')}.")
    if not is_running(db, DELETE_JOB) and erasure.is_unfinished(db):
        st.warning("A deletion was interrupted, so its text may still be in the bytes of the project file.")
        st.button("Finish it", on_click=_start_deletion, args=(db, []))
    filters = filter_bar(db)
    left, right = st.columns([1, 2])
    days = left.number_input("Older than (days)", 0, 36500, None, placeholder="Any age")
    ids = right.multiselect("Conversation ids", [], accept_new_options=True, placeholder="Any")
    if filters == Filters() and days is None and not ids:
        show_text(
            "Choose conversations by filter, age or id. You see them before anything is deleted.", quiet=True
        )
        return
    try:
        keys = select_conversations(db, filters, ids, None if days is None else now() - timedelta(days=days))
    except TracesiftError as error:
        st.info(literal(error))
        return
    if keys:
        preview = trajectories.summaries(db, Filters(keys=keys[:PREVIEW_ROWS]))
        keys = summary_table(preview, key="deletion-preview") or keys
    show_text(f"Selected: {counted(len(keys), 'conversation')}.")
    delete_button(db, keys, key="delete-chosen")


@dialog("Delete for good?")
def _confirm_deletion(db: Database, keys: Sequence[int]) -> None:
    show_text(
        f"This removes {counted(len(keys), 'conversation')}, with their evidence, examples and model calls. "
        "Quotes of them are taken out of issues, evaluators, notes and the Overview. Later imports leave them out. "
        "It cannot be undone, and it does not reach backups."
    )
    if st.button(f"Delete {counted(len(keys), 'conversation')}", type="primary"):
        _start_deletion(db, keys)
        st.rerun()


def _start_deletion(db: Database, keys: Sequence[int]) -> None:
    from engine.safekeeping.deletion import delete_conversations

    start_job(db, DELETE_JOB, lambda progress: delete_conversations(db, keys, progress))
