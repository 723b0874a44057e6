"""Datasets: their examples, export, and the check of a new version."""

import io
import re
from collections import Counter
from functools import partial

import streamlit as st
from markupsafe import Markup

from engine.datasets import datasets
from engine.datasets.examples import Example
from engine.datasets.formats import FORMATS
from engine.runtime.jobs import Progress
from engine.text.display import shorten
from pages.datasets.example_card import edit_example, show_example, source_link
from pages.widgets.badges import Colour, badge
from pages.widgets.controls import confirmed, errors_in_place, issue_form, row, switch
from pages.widgets.empty import empty_state
from pages.widgets.links import go, here_url, issue_url, link, page_url, show_link
from pages.widgets.numbers import counted, moment
from pages.widgets.session import current_db
from pages.widgets.table import Column, Row, clear_selection, page_offset, show_pager, show_table
from pages.widgets.text import muted, page_header, show_line, show_text
from pages.widgets.uploads import check_uploads
from pages.widgets.url import int_param
from store import datasets as stored
from store.database import Database

PAGE_SIZE = 25
TABS = {"examples": "Examples", "check": "Check a new version"}
MARKS: dict[str, Colour] = {"fail": "red", "unsure": "orange", "missing": "gray", "pass": "green"}
EXAMPLE_COLUMNS = (
    Column("Request", "main"),
    Column("Assertions"),
    Column("Input", "number"),
    Column("From"),
    Column("Conversation"),
)
CHECK_COLUMNS = (
    Column("Result"),
    Column("Example"),
    Column("Assertion"),
    Column("Why", "main"),
    Column("Graded by"),
)


def show() -> None:
    db = current_db()
    if name := st.query_params.get("name"):
        _show_dataset(db, name)
        return
    with page_header("Datasets", "Examples to test the next version of your agent on."):
        asked = issue_form(db, "dataset")
    if asked:
        with errors_in_place():
            datasets.add_issue(db, *asked)
            go(page_url("datasets", name=asked[0].strip()))
    if not (listing := stored.listing(db)):
        advice = "Add an issue's examples, search results, a cluster or conversations from the trace list."
        with empty_state("No datasets yet", advice, icon="dataset"):
            show_link("Open the issues", page_url("issues"), look="button")
        return
    rows = [
        Row(
            [d["name"], f"{d['examples']:,}", muted(moment(d["created_at"]))],
            page_url("datasets", name=d["name"]),
        )
        for d in listing
    ]
    show_table(
        [Column("Dataset", "main"), Column("Examples", "number"), Column("Created (UTC)", "number")],
        rows,
        key="datasets",
    )


def _show_dataset(db: Database, name: str) -> None:
    show_link("Datasets", page_url("datasets"), icon="arrow_back")
    keys = stored.keys(db, name)
    with page_header(name, counted(len(keys), "example")):
        warning = "The dataset and the edits made in it are deleted. Its conversations stay in the project."
        if confirmed("Delete", warning, "Delete the dataset", icon="delete", key="delete-dataset"):
            stored.delete(db, name)
            go(page_url("datasets"))
    if not keys:
        empty_state(
            "No examples", "Add some from an issue, a search, a cluster or the trace list.", icon="dataset"
        )
        return
    _show_export(db, name)
    with (bar := row()):
        tab = switch("tab", TABS)
    if tab == "check":
        _show_check(db, name)
        return
    if (opened := int_param("example")) in keys:
        _show_opened(db, name, next(datasets.read(db, name, [opened])))
    shown = datasets.read(db, name, keys[page_offset(len(keys), PAGE_SIZE) :][:PAGE_SIZE])
    ticked = show_table(
        EXAMPLE_COLUMNS, [_row(example, opened) for example in shown], key="examples", selectable=True
    )
    show_pager(len(keys), PAGE_SIZE)
    bar.space("stretch")
    if bar.button("Remove from dataset", icon=":material/remove:", disabled=not ticked):
        stored.remove(db, name, ticked)
        clear_selection("examples")
        st.rerun()


def _show_export(db: Database, name: str) -> None:
    def content() -> bytes:
        from engine.datasets.exports import export

        file = io.BytesIO()
        export(db, name, chosen, file, Progress(), masked=masked)
        return file.getvalue()

    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        chosen = switch("format", {key: described.label for key, described in FORMATS.items()})
        show_text(FORMATS[chosen].description, quiet=True)
        masked = st.toggle("Mask personal data", True, key=f"mask-{name}")
        file_name = re.sub(r"[^\w-]+", "-", name) + FORMATS[chosen].suffix
        st.download_button(
            "Download", content, file_name, icon=":material/download:", type="primary", on_click="ignore"
        )


def _show_opened(db: Database, name: str, example: Example) -> None:
    with st.container(border=True):
        with row():
            show_line(source_link(example), _sources(example))
            if st.button("Edit", icon=":material/edit:"):
                edit_example(example, partial(datasets.edit, db, name, example.trajectory.key))
            show_link("Close", here_url(example=None), look="button")
        show_example(db, example)


def _row(example: Example, opened: int | None) -> Row:
    key, keys = example.trajectory.key, [assertion.key for assertion in example.assertions]
    more = f" +{len(keys) - 1}" if len(keys) > 1 else ""
    cells = [
        shorten(example.trajectory.request, 200) or muted("No user message"),
        Markup('<span class="ts-id">{}</span>').format(shorten(keys[0], 32) + more if keys else "–"),
        counted(example.length, "turn"),
        _sources(example),
        source_link(example),
    ]
    return Row(cells, here_url(example=key), key, current=key == opened)


def _sources(example: Example) -> Markup:
    issues = {f"issue {issue}": link(f"Issue #{issue}", issue_url(issue)) for issue in example.issues}
    return Markup(", ").join(
        issues.get(source) or muted(shorten(source, 36)) for source in example.sources[:3]
    )


def _show_check(db: Database, name: str) -> None:
    from engine.datasets.dataset_checks import check_dataset

    show_text(
        "Run your agent on the examples' inputs, and upload its traces. Each is matched to its example by id or by "
        "the user's messages, and graded against the assertions. Nothing is imported.",
        quiet=True,
    )
    gradings = check_uploads(
        db, f"check of {name}", "Grade", lambda paths, progress: check_dataset(db, name, paths, progress)
    )
    if not gradings:
        return
    counts = Counter(grading.result for grading in gradings)
    show_line(*(badge(f"{counts[mark]:,} {mark}", colour) for mark, colour in MARKS.items() if counts[mark]))
    ordered = sorted(gradings, key=lambda grading: list(MARKS).index(grading.result))
    rows = [
        Row(
            [
                badge(g.result.upper(), MARKS[g.result]),
                shorten(g.id, 24),
                shorten(g.key, 36),
                g.reason or muted(g.comment),
                muted(g.graded_by),
            ]
        )
        for g in ordered[page_offset(len(ordered), PAGE_SIZE) :][:PAGE_SIZE]
    ]
    show_table(CHECK_COLUMNS, rows, key="gradings")
    show_pager(len(ordered), PAGE_SIZE)
