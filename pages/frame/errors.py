"""No traceback reaches a page: it goes to the terminal, and the page says what to do."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.errors import FragmentHandledException
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.widgets.text import literal
from store.errors import TracesiftError


def show_error(error: Exception) -> None:
    if isinstance(error, TracesiftError | OSError):
        st.error(literal(error), icon=":material/error:")
    else:
        st.error(
            f"Tracesift hit an unexpected {type(error).__name__}. Your data is saved. Try again; "
            "the terminal has the details.",
            icon=":material/error:",
        )


@contextmanager
def errors_shown() -> Iterator[None]:
    try:
        yield
    except FragmentHandledException:
        pass  # it is shown already, in the fragment's place
    except Exception as error:
        if not isinstance(error, TracesiftError):
            logging.getLogger(__name__).exception("A page failed")
        show_error(error)


def recover(error: Exception, draw_page: Callable[[], None]) -> bool:
    """For errors in callbacks and fragments, which `errors_shown` cannot see. True tells Streamlit it is handled."""
    show_error(error)
    context = get_script_run_ctx()
    if context and not context.has_script_started and not context.fragment_ids_this_run:
        draw_page()  # a callback runs before the page, which would otherwise be left blank
    return True
