"""The Agent Overview's history: what each revision changed, and a way back to it."""

import streamlit as st
from markupsafe import Markup

from engine.overview.document import Overview, diff, read
from engine.overview.refresh import restore
from pages.overview.document import as_html
from pages.widgets.empty import empty_state
from pages.widgets.links import here_url
from pages.widgets.numbers import ago, moment
from pages.widgets.session import current_project
from pages.widgets.table import Column, Row, page_offset, show_pager, show_table
from pages.widgets.text import muted
from pages.widgets.url import int_param, set_params
from store import overview
from store.database import Database

PAGE_REVISIONS = 15
COLUMNS = [Column("No.", "number"), Column("Change", "main"), Column("When", "number")]
DIFF_LOOKS = {"+": "ts-green", "-": "ts-red", "@": "ts-gray"}


def show_revisions(db: Database, current: Overview) -> None:
    revisions = overview.revisions(db)
    if not revisions:
        empty_state(
            "No revisions yet",
            "Each run, edit and triage action that changes the Overview adds one.",
            icon="history",
        )
        return
    chosen = next(
        (revision for revision in revisions if revision.number == int_param("revision")), revisions[0]
    )
    listing, detail = st.columns([2, 3], gap="medium")
    with listing:
        rows = [
            Row(
                [revision.number, revision.note, muted(ago(revision.made_at))],
                here_url(revision=revision.number, project=current_project()),
                current=revision is chosen,
            )
            for revision in revisions[page_offset(len(revisions), PAGE_REVISIONS) :][:PAGE_REVISIONS]
        ]
        show_table(COLUMNS, rows, key="revisions")
        show_pager(len(revisions), PAGE_REVISIONS)
    with detail:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(Markup("<b>Revision {}</b> {}").format(chosen.number, muted(moment(chosen.made_at))))
            st.button(
                "Restore",
                icon=":material/restore:",
                disabled=chosen.number == current.number,
                on_click=_restore,
                args=(db, chosen.number),
            )
        changes, whole = st.tabs(["Changes", "Whole text"])
        changes.html(_diff_html(diff(db, chosen.number)))
        whole.html(as_html(read(db, chosen.number)))


def _restore(db: Database, number: int) -> None:
    restore(db, number)
    set_params(revision=None, page=None)


def _diff_html(unified: str) -> Markup:
    lines = [
        Markup('<div class="ts-text {}">{}</div>').format(
            DIFF_LOOKS.get(line[0], ""), "⋯" if line[0] == "@" else line
        )
        for line in unified.split("\n")[3:]
    ]
    return (
        Markup('<div class="ts-diff">{}</div>').format(Markup().join(lines))
        if lines
        else muted("The text did not change.")
    )
