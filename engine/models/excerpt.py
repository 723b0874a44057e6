"""A trajectory within a token budget.

The turns that the question needs go in first. Then come messages, reasoning and calls, tool results and
system messages, in that order, each kind from both ends of the conversation inwards.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from engine.models.hosted.pricing import BYTES_PER_TOKEN
from engine.models.hosted.quoting import quote_turn
from engine.models.question_focus import Focus
from engine.text.transcript import call_text, speaker
from store.records.trajectory import Trajectory, Turn

MESSAGE, ACTION, RESULT, SYSTEM, REPEAT = range(5)
PROMOTED_SHARE = 0.45
LONGEST_PROMOTED_SHARE = 0.15
LONGEST_SHARE = 0.25  # until every other turn has had its chance
SHORTEST_CUT_BYTES = 60
GAP_BYTES = 32  # room for the note on turns left out, which may follow any turn
CUT = " […] "


@dataclass(frozen=True)
class Excerpt:
    text: str  # numbered turns, safe to put inside `quoting.quote`
    shown: list[int]  # positions
    complete: bool


@dataclass(slots=True)
class _Piece:
    position: int
    kind: int
    line: bytes
    lead: int  # the length of the line's number and speaker
    room: int = 0
    anchor: str = ""  # the word to keep in view if it is cut


def excerpt(trajectory: Trajectory, tokens: int, question: str = "", keep: Collection[int] = ()) -> Excerpt:
    """`keep` holds keys of turns that go in before all others, such as an issue's evidence."""
    pieces = [piece for placed in enumerate(trajectory.turns) for piece in _pieces(*placed)]
    budget = int(tokens * BYTES_PER_TOKEN)
    if sum(len(piece.line) + 1 for piece in pieces) <= budget:
        text = b"\n".join(piece.line for piece in pieces).decode()
        return Excerpt(text, list(range(len(trajectory.turns))), complete=True)
    _demote_repeats(pieces)
    kept = [piece for piece in pieces if trajectory.turns[piece.position].key in keep]
    request = [piece for piece in pieces if trajectory.turns[piece.position].role == "human"][:1]
    promoted = _promoted(trajectory, pieces, Focus.of(question))
    by_priority = request + sorted(_ends_first(pieces), key=lambda piece: piece.kind)
    left = budget - GAP_BYTES
    left -= _fill(kept, int(left * (1 - LONGEST_SHARE)), int(budget * LONGEST_SHARE))
    left -= _fill(promoted, int(left * PROMOTED_SHARE), int(budget * LONGEST_PROMOTED_SHARE))
    left -= _fill(by_priority, left, int(budget * LONGEST_SHARE))
    _fill(kept + promoted + by_priority, left, budget)
    return _render([piece for piece in pieces if piece.room], len(trajectory.turns))


def likeliest_turns(trajectory: Trajectory, question: str, count: int) -> list[int]:
    """Positions of the turns whose wording is closest to the question; failing that, the last one."""
    pieces = [piece for placed in enumerate(trajectory.turns) for piece in _pieces(*placed)]
    promoted = [piece for piece in _promoted(trajectory, pieces, Focus.of(question)) if piece.kind != SYSTEM]
    return list(dict.fromkeys(piece.position for piece in promoted or pieces[-1:]))[:count]


def _pieces(position: int, turn: Turn) -> Iterator[_Piece]:
    name = speaker(turn)
    said = " ".join([turn.text, *(f"[{media}]" for media in turn.media)]).strip()
    parts = [(ACTION, f"{name} (thinking)", turn.thinking)] if turn.thinking else []
    if said or not turn.tool_calls:
        parts.append(({"tool": RESULT, "system": SYSTEM}.get(turn.role, MESSAGE), name, said))
    parts += [(ACTION, f"{name} calls", call_text(call)) for call in turn.tool_calls]
    for kind, label, text in parts:
        line = quote_turn(position, label, text).encode()
        yield _Piece(position, kind, line, line.find(b": ") + 2)


def _demote_repeats(pieces: list[_Piece]) -> None:
    """What is said over and over is worth showing a few times: at its start and at its end."""
    alike: dict[bytes, list[_Piece]] = {}
    for piece in pieces:
        alike.setdefault(piece.line[piece.line.find(b" ") :], []).append(piece)
    for same in alike.values():
        for piece in same[2:-2]:
            piece.kind = REPEAT


def _promoted(trajectory: Trajectory, pieces: list[_Piece], focus: Focus) -> list[_Piece]:
    """Best first. A word counts for more the fewer turns have it, and a call brings its result along."""
    if focus == Focus():
        return []
    found = [focus.found_in(piece.line.decode()) for piece in pieces]
    spread = Counter(stem for stems in found for stem in stems)
    weights = {stem: math.log(1 + len(pieces) / count) for stem, count in spread.items()}
    unique = math.log(1 + len(pieces))
    scored = []
    for piece, stems in zip(pieces, found, strict=True):
        piece.anchor = max(stems, key=weights.__getitem__, default="")
        score = sum(weights[stem] for stem in stems)
        if trajectory.turns[piece.position].failed:
            score += unique * (2 if focus.failures or focus.tool_output else 0.5)
        if piece.kind == SYSTEM:
            score = score + unique if focus.instructions else 0
        if piece.kind == RESULT and focus.tool_output:
            score += 0.1
        if score and piece.kind != REPEAT:
            scored.append((score, piece))
    scored.sort(key=lambda pair: (-pair[0], -pair[1].position))
    results = {piece.position: piece for piece in pieces if piece.kind == RESULT}
    answers = {step.at: results[step.result_at] for step in trajectory.steps() if step.result_at in results}
    promoted = []
    for _, piece in scored:
        promoted.append(piece)
        if piece.kind == ACTION and piece.position in answers:
            promoted.append(answers[piece.position])
    return promoted


def _ends_first(pieces: list[_Piece]) -> list[_Piece]:
    last = pieces[-1].position
    return sorted(pieces, key=lambda piece: min(2 * piece.position, last - piece.position))


def _fill(pieces: Iterable[_Piece], available: int, longest: int) -> int:
    """Give the pieces room in turn, cutting the one that overflows. Returns the bytes used."""
    left = available
    for piece in pieces:
        overhead = 0 if piece.room else GAP_BYTES
        room = min(
            len(piece.line), max(longest, piece.lead + SHORTEST_CUT_BYTES), piece.room + left - overhead
        )
        if room < min(len(piece.line), piece.lead + SHORTEST_CUT_BYTES):
            break
        if room > piece.room:
            left -= room - piece.room + overhead
            piece.room = room
    return available - left


def _cut(piece: _Piece) -> str:
    """Its start, its end, and the stretch around the question's word."""
    line = piece.line
    if piece.room >= len(line):
        return line.decode()
    third = (piece.room - piece.lead - 2 * len(CUT.encode())) // 3
    at = line.lower().rfind(piece.anchor.encode()) if piece.anchor else -1
    if piece.lead + 2 * third - third // 2 < at < len(line) - third:
        start = min(at - third // 2, len(line) - 2 * third)
        parts = [line[: piece.lead + third], line[start : start + third], line[-third:]]
    else:
        parts = [line[: piece.lead + 2 * third], line[-third:]]
    return CUT.join(part.decode(errors="ignore") for part in parts)


def _render(pieces: list[_Piece], turn_count: int) -> Excerpt:
    lines, expected = [], 0
    for piece in pieces:
        lines += [*_gap(expected, piece.position), _cut(piece)]
        expected = piece.position + 1
    shown = list(dict.fromkeys(piece.position for piece in pieces))
    return Excerpt("\n".join(lines + _gap(expected, turn_count)), shown, complete=False)


def _gap(start: int, stop: int) -> list[str]:
    if start >= stop:
        return []
    return [f"(turn {start} left out)" if stop == start + 1 else f"(turns {start}-{stop - 1} left out)"]
