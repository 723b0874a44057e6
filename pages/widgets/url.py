"""A view's state lives in its URL, so that a reload, the Back button and a pasted link all restore it."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, TypeVar

import streamlit as st

Choice = TypeVar("Choice", bound=str)
Query = dict[str, list[str]]

LARGEST_NUMBER = 2**31 - 1


def as_query(values: Mapping[str, Any]) -> Query:
    """Values as URL text. A list repeats its name; None and empty values are left out."""
    query = {}
    for name, value in values.items():
        items = value if isinstance(value, list | tuple | set) else [value]
        if texts := [_as_text(item) for item in items if item not in (None, "")]:
            query[name] = texts
    return query


def current_query() -> Query:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def set_params(**changes: Any) -> None:
    """Change the URL in one step of the browser's history. None removes a parameter. Fits `on_click`."""
    st.query_params.from_dict(as_query(current_query() | changes))


def int_params(name: str) -> list[int]:
    """The whole numbers under that name. Anything else is ignored."""
    texts = st.query_params.get_all(name)
    return [
        int(text) for text in texts if text.isdecimal() and len(text) < 11 and int(text) <= LARGEST_NUMBER
    ]


def int_param(name: str) -> int | None:
    return next(iter(int_params(name)), None)


def choice_param(name: str, choices: Sequence[Choice]) -> Choice:
    """The choice that the URL names, or else the first."""
    return next((choice for choice in choices if choice == st.query_params.get(name)), choices[0])


def bound(
    name: str, value: Any, to_params: Callable[[Any], Mapping[str, Any]] | None = None
) -> dict[str, Any]:
    """Arguments that make a widget show `value`, as read from the URL, and write its changes back there.

        order = st.selectbox("Sort", ORDERS, **bound("sort", choice_param("sort", ORDERS)))

    A change also returns a paged list to its first page.
    """
    key = f"url-{name}"
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value

    def write() -> None:
        chosen = st.session_state[key]
        set_params(**{"page": None, **(to_params(chosen) if to_params else {name: chosen})})

    return {"key": key, "on_change": write}


def _as_text(value: Any) -> str:
    if isinstance(value, datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return str(value).lower() if isinstance(value, bool) else str(value)
