"""What searches need to know about many trajectories at once, without loading them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from store.database import Database, among
from store.filters import NEGATIVE_BELOW

SEPARATOR_CHARS = 30  # a turn's number, speaker and call, which `chars` leaves out


class Trait(NamedTuple):
    kind: str
    name: str
    among_matches: int
    among_rest: int


class ShownTurn(NamedTuple):
    trajectory: int
    role: str
    text: str
    tools: list[str]  # that it calls, or is the result of
    failed: bool


def chars_within(db: Database, keys: Sequence[int], most_each: int) -> int:
    """About how long the trajectories are in all, if each is cut to that length."""
    total = db.value(
        f"SELECT sum(least(chars + turn_count * {SEPARATOR_CHARS}, ?)) FROM trajectories WHERE {among('key', keys)}",
        [most_each],
    )
    return int(total or 0)


def stems_found(db: Database, keys: Sequence[int], stems: Sequence[str]) -> dict[int, list[int]]:
    """For each trajectory, how many of its turns hold each lower-case stem. System messages don't count."""
    counts = ", ".join("count_if(contains(said, ?))" for _ in stems)
    return dict(
        db.rows(
            f"SELECT trajectory, [{counts}] FROM (SELECT trajectory, lower(concat(text, tool_calls)) AS said "
            f"FROM turns WHERE role != 'system' AND {among('trajectory', keys)}) GROUP BY trajectory",
            stems,
        )
    )


def shown_turns(db: Database, selection: Mapping[int, Sequence[int]], chars: int) -> list[ShownTurn]:
    """The start of each of {trajectory key: turn keys}, in the order given."""
    pairs = [(trajectory, turn) for trajectory, turns in selection.items() for turn in turns]
    rows = db.rows(
        "SELECT trajectory, role, left(text, ?), CASE WHEN tool_name IS NOT NULL THEN [tool_name] "
        "ELSE coalesce(json_extract_string(tool_calls, '$[*].name'), []) END, failed FROM turns "
        "JOIN (SELECT unnest(?::BIGINT[]) AS trajectory, unnest(?::INTEGER[]) AS key, unnest(range(?)) AS place) "
        f"USING (trajectory, key) WHERE {among('trajectory', selection)} ORDER BY place",
        [chars, [pair[0] for pair in pairs], [pair[1] for pair in pairs], len(pairs)],
    )
    return [ShownTurn(*row) for row in rows]


def traits(db: Database, matches: Sequence[int], rest: Sequence[int], least: int) -> list[Trait]:
    """How many on each side have each trait that at least `least` have in all."""
    rows = db.rows(
        f"""WITH sides AS (
            SELECT key, tools, models, tags, metadata, error_count, {among("key", matches)} AS matched
            FROM trajectories WHERE {among("key", [*matches, *rest])}
        ), held AS (
            SELECT 'tool' AS kind, unnest(tools) AS name, matched FROM sides
            UNION ALL SELECT 'model', unnest(models), matched FROM sides
            UNION ALL SELECT 'tag', unnest(tags), matched FROM sides
            UNION ALL SELECT 'error', '', matched FROM sides WHERE error_count > 0
            UNION ALL SELECT 'feedback', '', matched FROM sides JOIN ratings ON trajectory = key
                WHERE rating < {NEGATIVE_BELOW}
            UNION ALL SELECT 'metadata', entry.key || '=' || (entry.value ->> '$'), matched
                FROM sides, json_each(metadata) AS entry WHERE entry.type NOT IN ('OBJECT', 'ARRAY', 'NULL')
        )
        SELECT kind, name, count_if(matched), count_if(NOT matched) FROM held
        GROUP BY kind, name HAVING count(*) >= ? ORDER BY kind, name""",
        [least],
    )
    return [Trait(*row) for row in rows]


def medians(db: Database, keys: Sequence[int]) -> tuple[float | None, float | None]:
    """Of the number of turns, and of the latency in milliseconds."""
    [(turns, latency)] = db.rows(
        f"SELECT median(turn_count), median(latency_ms) FROM trajectories WHERE {among('key', keys)}"
    )
    return turns, latency
