"""The logo, style sheets and script that every page gets."""

from functools import cache
from pathlib import Path

import streamlit as st

FOLDER = Path(__file__).parent


def apply_look() -> None:
    st.logo(page_icon())
    st.html(f"<style>{_read('frame.css')}{_read('widgets.css')}{_read('conversation.css')}</style>")
    with st.container(key="frame-script"):
        st.html(f"<script>{_read('links.js')}</script>", unsafe_allow_javascript=True)


def page_icon() -> str:
    return _read("icon.svg")


@cache
def _read(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")
