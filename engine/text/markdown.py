"""Putting trace text into Markdown so that it stays text, and into revisions so that it can be deleted."""

import hashlib
import re
from collections.abc import Mapping

REFERENCE = re.compile("\x1e[^\x1f]*\x1f")
GONE = "(deleted)"

# An underscore inside a word and a lone angle bracket mean nothing to Markdown, and names are full of them.
_ACTIVE = re.compile(r"[\\`*\[\]~$|]|<(?=\S)|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#>+=-]")


def literal(text: str) -> str:
    """One line of Markdown that reads as exactly this text."""
    line = _ACTIVE.sub(r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", line)  # or it would start a numbered list


def code(text: str) -> str:
    """The same as a code span, which also keeps addresses from becoming links."""
    line = " ".join(text.split())
    fence = _fence(line, 1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"


def code_block(text: str) -> str:
    fence = _fence(text, 3)
    return f"{fence}text\n{text}\n{fence}"


def issue_reference(issue_id: int) -> str:
    """Stands for the issue's name in a stored line."""
    return f"\x1eissue {issue_id}\x1f"


def quote_reference(text: str) -> str:
    """Stands for a piece of a conversation in a stored line."""
    return f"\x1equote {digest(text)}\x1f"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def fill(text: str, values: Mapping[str, str]) -> str:
    return REFERENCE.sub(lambda reference: values.get(reference[0], GONE), text)


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
