"""A dialog that stays open when a job ends, which would otherwise redraw the page and lose what was typed."""

import functools
from collections.abc import Callable
from typing import Literal, ParamSpec

import streamlit as st

from pages.widgets.jobs import hold_redraw

Arguments = ParamSpec("Arguments")


def dialog(
    title: str, *, width: Literal["small", "medium", "large"] = "small"
) -> Callable[[Callable[Arguments, None]], Callable[Arguments, None]]:
    """Use it in place of `st.dialog`."""

    def decorate(draw: Callable[Arguments, None]) -> Callable[Arguments, None]:
        @functools.wraps(draw)
        def held(*arguments: Arguments.args, **options: Arguments.kwargs) -> None:
            hold_redraw()
            draw(*arguments, **options)

        return st.dialog(title, width=width, on_dismiss="rerun")(held)

    return decorate
