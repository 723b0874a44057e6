"""Uploading exports to be checked, without importing them."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from engine.runtime.jobs import Progress
from pages.widgets.controls import HOSTED_NOTICE
from pages.widgets.jobs import is_running, launch, show_job
from store import settings
from store.database import Database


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
