"""The Tracesift app: its navigation and frame, and the server that the `tracesift` command starts."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from engine.live.access import Access, resolve_access
from engine.live.server import middleware, routes
from pages.frame.errors import errors_shown, recover
from pages.frame.launch import app_origin, check_port, open_browser, server_options
from pages.frame.login import SignIn, require_login
from pages.frame.look import apply_look, page_icon
from pages.frame.screens import SCREENS, streamlit_page
from pages.frame.sidebar import first_project, show_running_jobs, show_sidebar
from pages.widgets.jobs import begin_drawing
from pages.widgets.session import current_db, settle_project


def main(project: str | None = None) -> None:
    """Draw the page that the URL names. `project` is shown where the URL names none."""
    page = st.navigation([streamlit_page(path) for path in SCREENS], position="hidden")
    st.set_page_config(f"{page.title} · Tracesift", page_icon(), "wide", initial_sidebar_state=230)
    sidebar = st.sidebar.container()
    require_login()
    settle_project(first_project(project))
    begin_drawing()
    apply_look()
    with sidebar:
        show_sidebar(page.url_path)
    with errors_shown():
        db = current_db()
        with errors_shown():
            page.run()
        with sidebar:
            show_running_jobs(db)


def serve(
    host: str, port: int, project: str | None, prepare: Callable[[], object], announce: Callable[[str], None]
) -> None:
    """Serve until stopped. `prepare` runs once the address is known to be usable; `announce` gets the URL."""
    access = resolve_access(host)
    check_port(host, port)
    prepare()
    url = app_origin(access, port) + (f"/?{urlencode({'project': project})}" if project else "")

    @asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        announce(url)
        open_browser(url)
        yield

    def draw() -> None:
        main(project)

    st.App(draw, lifespan=lifespan, **_server_parts(access, project)).run(config=server_options(access, port))


def _server_parts(access: Access, project: str | None = None) -> dict[str, Any]:
    return {
        "routes": routes(access, project),
        "middleware": middleware(access, SignIn()),
        "secrets": access.secrets,
        "on_script_error": lambda error: recover(error, lambda: main(project)),
    }


app = st.App(main, **_server_parts(resolve_access()))  # what `streamlit run app.py` serves
