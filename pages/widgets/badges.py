"""Small coloured labels, as HTML for `show_line` and table cells. Their text is escaped."""

from collections.abc import Iterable, Sequence
from typing import Literal

from markupsafe import Markup

from engine.text.display import label
from pages.widgets.text import icon as icon_html
from store.filters import NEGATIVE_BELOW
from store.vocabulary import Category, Severity, Status

Colour = Literal["gray", "red", "orange", "green", "blue", "violet"]

SEVERITY_COLOURS: dict[Severity, Colour] = {"high": "red", "medium": "orange", "low": "gray"}
STATUS_COLOURS: dict[Status, Colour] = {
    "open": "blue",
    "fixing": "violet",
    "watching": "orange",
    "closed": "gray",
}


def badge(text: object, colour: Colour = "gray", icon: str = "") -> Markup:
    """`icon` is a Material Symbol's bare name, such as "error"."""
    return Markup('<span class="ts-badge ts-{}">{}<bdi>{}</bdi></span>').format(
        colour, icon_html(icon) if icon else "", text
    )


def severity_badge(severity: Severity) -> Markup:
    return badge(severity.capitalize(), SEVERITY_COLOURS[severity])


def status_badge(status: Status) -> Markup:
    return badge(status.capitalize(), STATUS_COLOURS[status])


def category_badge(category: Category) -> Markup:
    return badge(label(category))


def tag_badges(tags: Iterable[str]) -> Markup:
    return Markup(" ").join(badge(tag, icon="sell") for tag in tags)


def rating_badge(rating: float | None) -> Markup:
    """A trajectory's worst feedback, from 0 to 1. Empty where it has none."""
    if rating is None:
        return Markup()
    if rating == NEGATIVE_BELOW:
        return badge("Neutral")
    return (
        badge("Bad", "red", "thumb_down") if rating < NEGATIVE_BELOW else badge("Good", "green", "thumb_up")
    )


def sparkline(values: Sequence[float], colour: Colour = "violet") -> Markup:
    """A small bar chart for a table cell."""
    top = max(values, default=0) or 1
    bars = Markup().join(
        Markup('<i style="height:{:.0f}%"></i>').format(100 * value / top) for value in values
    )
    return Markup('<span class="ts-spark ts-{}" aria-hidden="true">{}</span>').format(colour, bars)
