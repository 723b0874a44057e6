"""Import: by upload, by path or from a live source; each import's report, the history, and undo."""

import os
from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from markupsafe import Markup

from engine.runtime.jobs import Progress, forget_job, start_job
from engine.text.display import shorten
from pages.imports.live_sources import live_sources
from pages.widgets.badges import badge
from pages.widgets.dialog import dialog
from pages.widgets.jobs import is_running, show_job
from pages.widgets.links import go, page_url, show_link
from pages.widgets.numbers import counted, moment
from pages.widgets.run_button import RUN_JOB, run_button
from pages.widgets.session import current_db
from pages.widgets.table import Column, Row, page_offset, show_pager, show_table
from pages.widgets.text import muted, page_header, show_line, show_text
from pages.widgets.url import bound, choice_param, int_param
from store import imports, runs
from store.database import Database
from store.records.imports import FileReport, ImportReport

IMPORT_JOB = "import"
UNDO_JOB = "undo"
SOURCES = {"upload": "Upload", "path": "From a path", "live": "Live sources"}
HISTORY_ROWS = 15
MOST_FILES = 20
COUNTS = ("added", "updated", "unchanged", "rejected")
HISTORY_COLUMNS = (
    Column("Source", "main"),
    Column(""),
    *(Column(name.capitalize(), "number") for name in COUNTS),
    Column("When (UTC)", "number"),
)


def show() -> None:
    db = current_db()
    if (import_id := int_param("id")) is not None:
        _show_past_import(db, import_id)
        return
    page_header("Import", "The format is detected. Importing the same traces again adds nothing.")
    source = choice_param("source", list(SOURCES))
    st.segmented_control(
        "Source",
        SOURCES,
        required=True,
        format_func=SOURCES.__getitem__,
        label_visibility="collapsed",
        **bound("source", source),
    )
    {"upload": _upload, "path": _from_path, "live": live_sources}[source](db)
    show_job(db, UNDO_JOB)
    job = show_job(db, IMPORT_JOB)
    if job and job.result:
        _show_report(db, job.result, latest=True)
    _show_history(db)


def _upload(db: Database) -> None:
    # A new key empties the box, so that the files are imported once and their memory is freed.
    key = f"upload-{st.session_state.setdefault('upload-round', 0)}"

    def start() -> None:
        files = [(file.name, file) for file in st.session_state[key]]

        def work(progress: Progress) -> ImportReport:
            from engine.runs.imports import import_streams

            return import_streams(db, files, progress)

        if files:
            st.session_state["upload-round"] += 1
            start_job(db, IMPORT_JOB, work)

    st.file_uploader(
        "Drop trace exports here, plain or compressed",
        accept_multiple_files=True,
        key=key,
        on_change=start,
        disabled=is_running(db, IMPORT_JOB),
    )


def _from_path(db: Database) -> None:
    with st.form("path", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        path = st.text_input("File or folder on this machine", placeholder="~/exports").strip()
        submitted = st.form_submit_button("Import", type="primary", disabled=is_running(db, IMPORT_JOB))

    def work(progress: Progress) -> ImportReport:
        from engine.runs.imports import import_paths

        return import_paths(db, [Path(os.path.expanduser(path))], progress)  # noqa: PTH111 - keeps an unknown ~name

    if submitted and path:
        start_job(db, IMPORT_JOB, work)
    elif submitted:
        st.error("Enter the path of a file or folder.")


def _show_past_import(db: Database, import_id: int) -> None:
    show_link("All imports", page_url("import"), icon="arrow_back")
    report = imports.get(db, import_id)
    page_header(f"Import {report.id}", f"{moment(report.imported_at)} UTC")
    _show_report(db, report, latest=False)


def _show_report(db: Database, report: ImportReport, *, latest: bool) -> None:
    with st.container(border=True, key="import-report"):
        with st.container(horizontal=True, vertical_alignment="center"):
            show_line(Markup("<b><bdi>{}</bdi></b>").format(shorten(report.source, 100)), _state(report))
            if report.id and not report.undone and st.button("Undo import", icon=":material/undo:"):
                _confirm_undo(db, report)
            if latest and (report.added or report.updated):
                show_link("View traces", page_url("traces"), look="button")
                _offer_run(db)
        figure = Markup('<span class="ts-figure"><b>{:,}</b> {}&emsp;</span>')
        show_line(*(figure.format(getattr(report, name), muted(name)) for name in COUNTS))
        if report.forgotten:
            show_text(f"Left out {counted(report.forgotten, 'record')} of deleted conversations.", quiet=True)
        _show_files(report.files)
    if latest:
        show_job(db, RUN_JOB)


def _offer_run(db: Database) -> None:
    if runs.count(db):
        run_button(db)
    else:
        show_link("Continue to the first run", page_url(), icon="arrow_forward", look="primary")


def _show_files(files: Sequence[FileReport]) -> None:
    troubled_first = sorted(files, key=lambda file: not (file.rejected or file.note))
    for file in troubled_first[:MOST_FILES]:
        with st.container(gap="xxsmall"):
            show_line(
                file.name,
                *map(badge, file.formats),
                muted(counted(file.records, "record")),
                badge(f"{file.rejected:,} rejected", "red") if file.rejected else "",
            )
            problems = [
                f"Line {one.line}: {one.reason}" if one.line else one.reason for one in file.rejections
            ]
            if file.rejected > len(problems):
                problems.append(f"and {file.rejected - len(problems):,} more")
            if lines := "\n".join(filter(None, [file.note, *problems])):
                show_text(lines, quiet=True)
    if len(files) > MOST_FILES:
        show_text(f"and {counted(len(files) - MOST_FILES, 'more file')}", quiet=True)


@dialog("Undo this import?")
def _confirm_undo(db: Database, report: ImportReport) -> None:
    show_text(
        f"This takes back what {shorten(report.source, 100)} brought. A conversation that no other import holds "
        "is removed, with its evidence, examples and reviews."
    )

    def work(_: Progress) -> None:
        from engine.ingest.undo import undo_import

        undo_import(db, report.id)

    if st.button("Yes, undo it", type="primary", disabled=is_running(db, UNDO_JOB)):
        if not is_running(db, IMPORT_JOB):
            forget_job(db, IMPORT_JOB)
        start_job(db, UNDO_JOB, work)
        go(page_url("import"))


def _show_history(db: Database) -> None:
    if not (history := imports.history(db)):
        return
    st.subheader("History", anchor=False)
    offset = page_offset(len(history), HISTORY_ROWS)
    rows = [
        Row(
            [
                shorten(report.source, 200),
                _state(report),
                *(f"{getattr(report, name):,}" for name in COUNTS),
                muted(moment(report.imported_at)),
            ],
            page_url("import", id=report.id),
        )
        for report in history[offset : offset + HISTORY_ROWS]
    ]
    show_table(HISTORY_COLUMNS, rows, key="imports")
    show_pager(len(history), HISTORY_ROWS)


def _state(report: ImportReport) -> Markup:
    if report.undone:
        return badge("Undone")
    return Markup() if report.finished else badge("Unfinished", "orange")
