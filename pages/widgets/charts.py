"""One look for plotly charts. These colours read on both themes; pass trace text through `chart_text`."""

from typing import TYPE_CHECKING, Any

import streamlit as st

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

ACCENT = "#6e79e0"
RED = "#e5534b"
ORANGE = "#e0912f"
GREEN = "#35a46f"
BLUE = "#3d9be0"
TEAL = "#2fb3a6"
GRAY = "#8d919c"
CATEGORICAL = [ACCENT, TEAL, ORANGE, "#d8669f", BLUE, "#8fb440", "#a872dc", "#c9ad32", "#b5795a", GRAY]
GOOD_TO_BAD = [[0, "#4aa8a0"], [0.5, "#e3b341"], [1, RED]]
CLEAR = "rgba(0,0,0,0)"
LAYOUT = {
    "margin": {"l": 0, "r": 0, "t": 8, "b": 0},
    "paper_bgcolor": CLEAR,
    "plot_bgcolor": CLEAR,
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "title": {"text": ""}},
    "hoverlabel": {"align": "left"},
    "barcornerradius": 2,
    "xaxis": {"automargin": True},
    "yaxis": {"automargin": True},
}


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def show_chart(
    figure: "Figure | dict[str, Any]",
    *,
    key: str,
    alt: str,
    height: int = 240,
    toolbar: bool = False,
    **options: Any,
) -> Any:
    """Draw a figure. What its own layout sets is kept; `alt` describes it to screen readers.

    `options` go to st.plotly_chart (on_select, selection_mode), and its result is returned. `toolbar` shows
    the zoom and lasso buttons.
    """
    if isinstance(figure, dict):
        figure = figure | {"layout": _with_defaults(figure.get("layout", {}), LAYOUT)}
    else:
        own = figure.layout.to_plotly_json()
        figure.update_layout(
            {name: value for name, value in _with_defaults(own, LAYOUT).items() if name in LAYOUT}
        )
    config = {"displayModeBar": toolbar, "displaylogo": False}
    return st.plotly_chart(figure, key=key, alt=alt, height=height, config=config, **options)


def _with_defaults(own: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    merged = defaults | own
    for name, default in defaults.items():
        if isinstance(default, dict) and isinstance(merged[name], dict):
            merged[name] = _with_defaults(merged[name], default)
    return merged
