"""No traceback reaches a page: it goes to the terminal, and the page says what to do."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from pages.widgets.text import literal
from store.errors import TracesiftError


def show_error(error: Exception) -> bool:
    """Also Streamlit's `on_script_error`, for callbacks and fragments; True tells it to add nothing."""
    if isinstance(error, TracesiftError | OSError):
        st.error(literal(error), icon=":material/error:")
    else:
        st.error(
            f"Tracesift hit an unexpected {type(error).__name__}. Your data is saved. Try again; "
            "the terminal has the details.",
            icon=":material/error:",
        )
    return True


@contextmanager
def errors_shown() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not isinstance(error, TracesiftError):
            logging.getLogger(__name__).exception("A page failed")
        show_error(error)
