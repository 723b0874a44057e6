CREATE TABLE imports (
    id INTEGER NOT NULL,
    source VARCHAR NOT NULL,
    imported_at TIMESTAMP NOT NULL,
    added INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    unchanged INTEGER NOT NULL,
    rejected INTEGER NOT NULL,
    forgotten INTEGER NOT NULL,
    files VARCHAR NOT NULL,  -- a JSON array of each file's report
    finished BOOLEAN NOT NULL,
    undone BOOLEAN NOT NULL
);

-- The spans that each conversation was stitched from. Spans with no messages yet have a row and no trajectory.
CREATE TABLE ledger (
    trajectory BIGINT NOT NULL,
    name VARCHAR NOT NULL,  -- its id before any suffix
    next_turn_key INTEGER NOT NULL,
    imports INTEGER[] NOT NULL,
    links BIGINT[] NOT NULL,  -- hashes by which later arrivals find it
    spans VARCHAR NOT NULL USING COMPRESSION zstd  -- JSON that refers to its turns for their text
);

-- Hashes of the ids and histories of deleted conversations.
CREATE TABLE tombstones (mark BIGINT NOT NULL);
