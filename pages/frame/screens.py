"""The app's pages. A page's module is imported when it is first opened."""

import importlib
from typing import NamedTuple

import streamlit as st


class Screen(NamedTuple):
    title: str
    folder: str
    icon: str
    section: str = ""


SCREENS = {
    "": Screen("Home", "home", "home"),
    "issues": Screen("Issues", "issues", "inbox"),
    "traces": Screen("Traces", "traces", "forum", "Explore"),
    "search": Screen("Search", "search", "search", "Explore"),
    "clusters": Screen("Clusters", "clusters", "bubble_chart", "Explore"),
    "evaluators": Screen("Evaluators", "evaluators", "rule", "Improve"),
    "datasets": Screen("Datasets", "datasets", "dataset", "Improve"),
    "queues": Screen("Queues", "queues", "rate_review", "Improve"),
    "overview": Screen("Agent Overview", "overview", "menu_book", "Project"),
    "import": Screen("Import", "imports", "upload", "Project"),
    "runs": Screen("Runs", "runs", "play_circle", "Project"),
    "settings": Screen("Settings", "settings", "settings", "Project"),
}


def streamlit_page(path: str) -> st.Page:
    screen = SCREENS[path]

    def show() -> None:
        importlib.import_module(f"pages.{screen.folder}.page").show()

    # No icon: Streamlit would fetch it from Google to use as the tab's.
    return st.Page(show, title=screen.title, url_path=path or "home", default=not path)
