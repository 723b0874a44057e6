"""Trace text is hostile: these show it as it is, and let it fetch nothing.

| Where the text goes                                              | Use                          |
| ---------------------------------------------------------------- | ---------------------------- |
| Markdown: st.markdown, caption, error, toast, help=, any label   | `literal(text)`              |
| A plotly label, legend, tick or tooltip                          | `chart_text(text)`           |
| A paragraph, with its line breaks and direction                  | `show_text(text)`            |
| HTML                                                             | `Markup("<b>{}</b>").format` |
| st.text, st.code, st.dataframe cells, selectbox options          | nothing                      |
"""

import html
import re
import textwrap
from collections.abc import Iterable

import streamlit as st
from markupsafe import Markup, escape

from engine.text.display import shorten

# After escapes are read, Streamlit still turns addresses into links, :names: into pictures and -> into an
# arrow. An empty directive in the middle keeps it from seeing them.
PUNCTUATION = re.compile(
    r"(?P<joins>(?:[:@]|(?<=www)\.)(?=\S)|[-<>~](?=[->=]))|[!-/:-@\[-`{-~]", re.IGNORECASE
)
SPLIT = ":gray[]"


def literal(text: object) -> str:
    """Markdown that shows exactly this text, on one line."""
    return PUNCTUATION.sub(
        lambda mark: f"\\{mark[0]}{SPLIT if mark['joins'] else ''}", " ".join(str(text).split())
    )


def chart_text(text: str, limit: int = 200, wrap: int | None = None) -> str:
    """For plotly's `text`, `hovertext`, `customdata`, names and ticks; never put it in a `hovertemplate`."""
    line = shorten(text, limit)
    return "<br>".join(
        html.escape(part, quote=False) for part in (textwrap.wrap(line, wrap) if wrap else [line])
    )


def marked(text: str, find: str = "") -> Markup:
    """The text as HTML, with each occurrence of `find` highlighted, whatever its case."""
    if not find:
        return escape(text)
    parts = re.split(f"({re.escape(find)})", text, flags=re.IGNORECASE)
    return Markup().join(
        Markup("<mark>{}</mark>").format(part) if index % 2 else part for index, part in enumerate(parts)
    )


def icon(name: str) -> Markup:
    """A Material Symbol for HTML, such as "error"."""
    return Markup('<span class="ts-icon" aria-hidden="true" data-icon="{}"></span>').format(name)


def muted(text: object) -> Markup:
    return Markup('<span class="ts-muted">{}</span>').format(text)


def show_text(text: str, *, quiet: bool = False) -> None:
    """A paragraph; `quiet` makes it grey, like a caption."""
    st.html(Markup('<div class="ts-text{}">{}</div>').format(" ts-quiet" if quiet else "", text))


def show_line(*parts: object) -> None:
    """Badges, links and text side by side. Parts that are not Markup are escaped; empty ones are left out."""
    spans = Markup().join(Markup("<span>{}</span>").format(part) for part in parts if part)
    st.html(Markup('<div class="ts-line">{}</div>').format(spans))


def show_facts(facts: Iterable[tuple[object, object]]) -> None:
    """Names and values in two columns, escaped unless they are Markup. Empty values are left out."""
    entry = Markup("<dt><bdi>{}</bdi></dt><dd><bdi>{}</bdi></dd>")
    entries = Markup().join(entry.format(name, value) for name, value in facts if value not in (None, ""))
    st.html(Markup('<dl class="ts-facts">{}</dl>').format(entries))


def page_header(title: str, subtitle: str = "") -> "st.delta_generator.DeltaGenerator":
    """Every page starts with this. Returns the place at its right for the page's main buttons."""
    with st.container(horizontal=True, vertical_alignment="center"):
        below = Markup('<p class="ts-muted" dir="auto">{}</p>').format(subtitle) if subtitle else ""
        st.html(Markup('<header class="ts-header"><h1 dir="auto">{}</h1>{}</header>').format(title, below))
        return st.container(horizontal=True, width="content", vertical_alignment="center")
