"""Reading and editing the Agent Overview."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from engine.overview.document import Overview, add_items, remove_item, save_edit
from engine.overview.outline import TITLES, Section
from pages.widgets.links import issue_url, link, page_url
from pages.widgets.numbers import counted
from pages.widgets.url import set_params
from store import suppressions
from store.database import Database

LISTS: dict[Section, tuple[str, str]] = {
    "watch": ("Each run asks these of the conversations.", "The user asks for a person"),
    "expected": (
        "Runs suppress what these describe. Name the tool and what it does.",
        "Repeated status checks are normal",
    ),
}

# No raw HTML and no images, so that nothing in the text can fetch or run anything.
_markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").disable("image")


def _quote_or_code(_: object, tokens: Sequence[Token], at: int, *__: object) -> str:
    """Quoted prose is kept in code spans so that it stays literal, but reads better as a quotation."""
    text = tokens[at].content
    return str(Markup("<q>{}</q>" if " " in text else "<code>{}</code>").format(text))


_markdown.add_render_rule("code_inline", _quote_or_code)


@dataclass
class Draft:
    """An unsaved edit. It outlives a visit to another page, and runs that finish meanwhile."""

    base: Overview
    text: str


def show_document(db: Database, current: Overview) -> None:
    text, lists = st.columns([7, 3], gap="large")
    text.html(as_html(current))
    with lists:
        for section in LISTS:
            _show_list(db, current, section)


def as_html(overview: Overview) -> Markup:
    lines = [
        re.sub(r"#(\d+)(?= “)", lambda match: f"[{match[0]}]({issue_url(int(match[1]))})", text, count=1)
        if line.id.startswith(("failures/", "preferences/"))
        else text
        for line, text in zip(overview.document.lines, overview.texts, strict=True)
    ]
    return Markup('<div class="ts-document">{}</div>').format(Markup(_markdown.render("\n".join(lines))))


def show_editor(db: Database, current: Overview) -> None:
    name = f"overview-draft-{db.name}"
    draft: Draft = st.session_state.setdefault(name, Draft(current, current.markdown))
    key = f"{name}-text"
    if key not in st.session_state:  # the editor was just opened
        if draft.text == draft.base.markdown:
            draft.base, draft.text = current, current.markdown
        st.session_state[key] = draft.text

    def keep() -> None:
        draft.text = st.session_state[key]

    def leave() -> None:
        del st.session_state[name], st.session_state[key]
        set_params(tab=None)

    def save() -> None:
        save_edit(db, st.session_state[key], draft.base)
        leave()

    with st.container(key="overview-editor"):
        st.text_area(
            "Agent Overview, in Markdown", key=key, on_change=keep, height=540, label_visibility="collapsed"
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Save", type="primary", on_click=save)
        st.button("Discard", on_click=leave)
        st.caption(
            "The Overview has changed since you began. Saving keeps those changes and yours."
            if draft.base.number != current.number
            else "A line that you change or delete stays that way: runs no longer update it."
        )


def _show_list(db: Database, current: Overview, section: Section) -> None:
    (advice, example), key = LISTS[section], f"add-{section}"
    held = suppressions.counts(db) if section == "expected" else {}
    with st.container(border=True, key=f"list-{section}"):
        st.html(Markup('<b>{}</b><div class="ts-muted">{}</div>').format(TITLES[section], advice))
        for number, item in enumerate(current.items(section)):
            effect: object = ""
            if item in held:
                effect = link(
                    f"Suppressed in {counted(held[item], 'conversation')}",
                    page_url("overview", tab="suppressed", cause=f"Expected: {item}"),
                )
            elif section == "expected":
                effect = "Nothing suppressed so far"
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.html(
                    Markup('<div class="ts-text">{}</div><small class="ts-line ts-muted">{}</small>').format(
                        item, effect
                    )
                )
                st.button(
                    "Remove",
                    key=f"remove-{section}-{number}",
                    type="tertiary",
                    on_click=remove_item,
                    args=(db, section, item),
                )
        with (
            st.form(f"{key}-form", border=False, clear_on_submit=True),
            st.container(horizontal=True, wrap=False),
        ):
            st.text_input(
                f"Add to {TITLES[section]}", key=key, placeholder=example, label_visibility="collapsed"
            )
            st.form_submit_button("Add", on_click=lambda: add_items(db, section, [st.session_state[key]]))
