"""What it takes for deleted text to be gone: from other rows that quote it, and from the file's bytes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from store import backup
from store.clock import now
from store.database import Database, among

# Every text column is searched for quotes, so that a new table is covered unasked. The exceptions are the
# conversations themselves, and names and bookkeeping that no conversation's text flows into.
NOT_DERIVED = {
    *("trajectories", "turns", "feedback", "ledger", "search_index"),
    *("counters", "migrations", "settings", "pulls", "watched_files", "watch_plan"),
    *("readings", "clusters", "evaluator_results.method", "topic_members.model"),
    *("datasets", "dataset_entries.dataset", "queues", "queue_items.queue"),
}
# Too long to read whole. Beyond their own trajectories, they quote only what other tables hold.
LONG_LOGS = {"model_calls.prompt", "model_calls.reply", "model_calls.response"}
PEOPLES_WORDS = {
    *("actions", "overview_revisions", "queue_items", "example_decisions", "evaluators"),
    *("searches", "search_marks", "verdicts.question"),
}
USELESS_IF_EDITED = {"fixes"}  # a patch with words taken out no longer applies
ROWS_PER_READ = 10_000
FIRST_UNCOMMITTED_ROWID = 1 << 48

_CONVERSATION_TEXTS = """
SELECT string_agg(text, chr(10)) FROM (
    SELECT trajectory, concat_ws(chr(10), agent, model, tool_name, text, tool_calls, thinking, media) AS text
    FROM turns WHERE {by_trajectory}
    UNION ALL SELECT trajectory, concat_ws(chr(10), key, comment) FROM feedback WHERE {by_trajectory}
    UNION ALL SELECT key, concat_ws(chr(10), id, tags, trace_ids, metadata, tool_definitions)
    FROM trajectories WHERE {by_key}
) WHERE regexp_matches(text, ?) GROUP BY trajectory"""


class Column(NamedTuple):
    table: str
    name: str

    def is_in(self, names: set[str]) -> bool:
        return self.table in names or f"{self.table}.{self.name}" in names


def derived_columns(db: Database) -> list[Column]:
    rows = db.rows(
        "SELECT table_name, column_name FROM duckdb_columns() JOIN duckdb_tables() USING (table_oid, table_name) "
        "WHERE data_type IN ('VARCHAR', 'JSON') AND NOT temporary ORDER BY ALL"
    )
    return [column for row in rows if not (column := Column(*row)).is_in(NOT_DERIVED)]


def values(db: Database, column: Column, pattern: str = "") -> Iterator[list[str]]:
    """The column's texts that match the pattern, some at a time."""
    last = db.value(
        f"SELECT coalesce(max(rowid), -1) FROM {column.table} WHERE rowid < {FIRST_UNCOMMITTED_ROWID}"
    )
    for start in range(0, last + 1, ROWS_PER_READ):
        yield db.column(
            f'SELECT DISTINCT "{column.name}" FROM {column.table} WHERE rowid >= {start} '
            f'AND rowid < {start + ROWS_PER_READ} AND regexp_matches("{column.name}", ?)',
            [pattern],
        )


def replace_values(db: Database, column: Column, edits: Mapping[str, str]) -> None:
    pairs = "(SELECT unnest(?::VARCHAR[]) AS before, unnest(?::VARCHAR[]) AS after)"
    change = (
        f"DELETE FROM {column.table} USING"
        if column.is_in(USELESS_IF_EDITED)
        else f'UPDATE {column.table} SET "{column.name}" = after FROM'
    )
    db.execute(f'{change} {pairs} WHERE "{column.name}" = before', [list(edits), list(edits.values())])


def conversation_texts(db: Database, keys: Sequence[int], pattern: str = "") -> list[str]:
    """For each trajectory, all its parts that match the pattern, as one text."""
    sql = _CONVERSATION_TEXTS.format(by_trajectory=among("trajectory", keys), by_key=among("key", keys))
    return db.column(sql, [pattern])


def begin(db: Database) -> None:
    """Call it in the transaction that deletes, and `finish` after it."""
    db.append("unfinished_erasures", [(now(),)])


def is_unfinished(db: Database) -> bool:
    return bool(db.value("SELECT count(*) FROM unfinished_erasures"))


def finish(db: Database) -> None:
    if is_unfinished(db):
        backup.rewrite(db, emptying="unfinished_erasures")
