"""One turn as HTML: speech in full view, tool calls and results folded, errors marked."""

from contextlib import suppress
from typing import Any

import msgspec
from markupsafe import Markup

from engine.text.display import shorten
from engine.text.transcript import SPEAKERS
from pages.widgets.badges import badge
from pages.widgets.links import link, page_url
from pages.widgets.numbers import compact, duration
from pages.widgets.text import icon, marked, muted
from store.records.trajectory import Turn
from store.turn_pages import PlacedTurn

ICONS = {"system": "tune", "human": "person", "ai": "smart_toy", "tool": "build"}
CUT_OFF_REASONS = ("length", "max_tokens")
PREVIEW_CHARS = 160
MOST_CALLS = 30


def formatted(text: str) -> str:
    """JSON indented, with its numbers and order as written; anything else as it is."""
    if text.lstrip()[:1] in ("{", "["):
        with suppress(msgspec.DecodeError, RecursionError):
            return msgspec.json.format(text, indent=2)
    return text


def arguments_text(arguments: Any) -> str:
    return arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()


def turn_html(
    placed: PlacedTurn,
    *,
    url: str,
    limit: int,
    highlight: bool = False,
    focus: bool = False,
    find: str = "",
    depth: int = 0,
) -> Markup:
    """`url` is the turn's own link. Each part shows up to `limit` characters; `focus` scrolls to the turn."""
    turn = placed.turn
    parts = _Parts(limit, find, unfold=highlight or focus)
    if turn.thinking:
        parts.fold("Thinking", turn.thinking, code=False)
    if turn.role == "tool":
        parts.fold("Result", turn.text or "(empty)", unfold=turn.failed)
    elif turn.role == "system" and len(turn.text) > PREVIEW_CHARS:
        parts.fold("Prompt", turn.text, code=False)
    elif turn.text:
        parts.speech(turn.text)
    for call in turn.tool_calls[:MOST_CALLS]:
        parts.fold(shorten(call.name, 80), arguments_text(call.args))
    parts.html += [badge(shorten(media, 60), icon="attachment") for media in turn.media[:MOST_CALLS]]
    if parts.cut or placed.chars > len(turn.text) or len(turn.tool_calls) > MOST_CALLS:
        whole = page_url("traces", trace=placed.trajectory, turn=placed.position, whole=True, find=find)
        parts.html.append(link("Show the whole turn", whole))
    flags = {"ts-failed": turn.failed, "ts-marked": highlight, "ts-focus": focus, "ts-nested": depth}
    return Markup(
        '<article class="ts-turn ts-role-{role} {flags}" data-turn="{position}" style="--depth:{depth}">'
        '<span class="ts-avatar">{icon}</span><div class="ts-turn-body"><div class="ts-turn-head">{head}'
        '<a class="ts-turn-link" href="{url}" title="Link to this turn">#{position}</a></div>{parts}</div></article>'
    ).format(
        role=turn.role,
        flags=" ".join(name for name, on in flags.items() if on),
        position=placed.position,
        depth=depth,
        icon=icon(ICONS[turn.role]),
        head=_head(turn),
        url=url,
        parts=Markup().join(parts.html) or muted("(empty)"),
    )


def _head(turn: Turn) -> Markup:
    name = turn.tool_name or "Tool" if turn.role == "tool" else SPEAKERS[turn.role]
    tokens = (turn.input_tokens or 0) + (turn.output_tokens or 0)
    facts = [
        shorten(turn.model or "", 60),
        duration(turn.latency_ms) if turn.latency_ms is not None else "",
        f"{compact(tokens)} tokens" if tokens else "",
    ]
    return Markup("<b><bdi>{}</bdi></b>{}{}{}{}").format(
        shorten(name, 80),
        badge(shorten(turn.agent, 60), "blue", "account_tree") if turn.agent else "",
        badge("Error", "red", "error") if turn.failed else "",
        badge("Cut off", "orange") if turn.finish_reason in CUT_OFF_REASONS else "",
        muted(" · ".join(filter(None, facts))),
    )


class _Parts:
    """Collects a turn's blocks, and remembers whether any had to be cut."""

    def __init__(self, limit: int, find: str, *, unfold: bool) -> None:
        self.html: list[Markup] = []
        self.cut = False
        self._limit, self._find, self._unfold = limit, find, unfold

    def speech(self, text: str) -> None:
        self.html.append(self._block(text, code=False))

    def fold(self, title: str, text: str, *, code: bool = True, unfold: bool = False) -> None:
        found = self._find and self._find.lower() in text.lower()
        self.html.append(
            Markup(
                '<details class="ts-fold"{}><summary><b><bdi>{}</bdi></b><span class="ts-preview">{}</span>'
                "</summary>{}</details>"
            ).format(
                " open" if unfold or found or (self._unfold and code) else "",
                marked(title, self._find),
                shorten(text, PREVIEW_CHARS),
                self._block(formatted(text) if code else text, code=code),
            )
        )

    def _block(self, text: str, *, code: bool) -> Markup:
        if len(text) > self._limit:
            text, self.cut = f"{text[: self._limit]}…", True
        return Markup('<div class="{}">{}</div>').format(
            "ts-code" if code else "ts-text", marked(text, self._find)
        )
