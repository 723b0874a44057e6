"""Which of a conversation's turns, stitched again, are the turns that it had before."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from store.records.trajectory import Turn


def moved_turns(before: Sequence[Turn], now: Sequence[Turn]) -> dict[int, int]:
    """For the key of each turn that is still there, its position now."""
    old, new = list(map(_content, before)), list(map(_content, now))
    same_times = all(a.started_at in (None, b.started_at) for a, b in zip(before, now, strict=False))
    if same_times and old == new[: len(old)]:
        return {turn.key: position for position, turn in enumerate(before)}
    moves: dict[int, int] = {}
    _match_same_moments(before, now, old, new, moves)
    taken = set(moves.values())
    old_left = [at for at, turn in enumerate(before) if turn.key not in moves]
    new_left = [at for at in range(len(now)) if at not in taken]
    matcher = SequenceMatcher(
        None, [old[at] for at in old_left], [new[at] for at in new_left], autojunk=False
    )
    for was, position, length in matcher.get_matching_blocks():
        moves |= {before[old_left[was + step]].key: new_left[position + step] for step in range(length)}
    _match_reworded(before, now, moves)
    return moves


def _content(turn: Turn) -> tuple[object, ...]:
    ids = [call.id for call in turn.tool_calls] or [turn.call_id or ""]
    given = tuple(name.partition("~")[0] for name in ids)  # what follows "~" was added to make it unique
    return turn.role, turn.text, turn.tool_name, tuple(call.name for call in turn.tool_calls), given


def _match_same_moments(
    before: Sequence[Turn],
    now: Sequence[Turn],
    old: Sequence[object],
    new: Sequence[object],
    moves: dict[int, int],
) -> None:
    """The time tells apart turns that say the same."""
    positions: dict[object, list[int]] = {}
    for position in reversed(range(len(now))):
        if now[position].started_at:
            positions.setdefault((new[position], now[position].started_at), []).append(position)
    for turn, content in zip(before, old, strict=True):
        if found := positions.get((content, turn.started_at)):
            moves[turn.key] = found.pop()


def _match_reworded(before: Sequence[Turn], now: Sequence[Turn], moves: dict[int, int]) -> None:
    """A result in the history's wording instead of the span's, or a turn that only moved."""
    taken = set(moves.values())
    for outline in (_timed_tool, _call, lambda turn: _content(turn)[:4]):
        free: dict[object, list[int]] = {}
        for position in reversed(range(len(now))):
            if position not in taken and (key := outline(now[position])):
                free.setdefault(key, []).append(position)
        for turn in before:
            if turn.key not in moves and (found := free.get(outline(turn))):
                moves[turn.key] = found.pop()
                taken.add(moves[turn.key])


def _timed_tool(turn: Turn) -> object:
    return turn.tool_name and turn.started_at and (turn.tool_name, turn.started_at)


def _call(turn: Turn) -> object:
    if turn.tool_calls:
        return turn.tool_calls[0].name, str(turn.tool_calls[0].args)
    return turn.call_id and (turn.call_id, turn.tool_name, "result")
