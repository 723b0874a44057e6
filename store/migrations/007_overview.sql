CREATE TABLE overview_revisions (
    number INTEGER NOT NULL,
    made_at TIMESTAMP NOT NULL,
    author VARCHAR NOT NULL,
    note VARCHAR NOT NULL,
    document VARCHAR NOT NULL USING COMPRESSION zstd  -- JSON; it refers to quotes and never holds them
);

CREATE TABLE overview_quotes (id VARCHAR NOT NULL, text VARCHAR NOT NULL, trajectories BIGINT[] NOT NULL);

-- The "Watch for" lines that every trajectory has been asked.
CREATE TABLE watched_lines (signature VARCHAR NOT NULL);

-- Trajectories on which the judge gave no answer to a "Watch for" line. The next run asks again.
CREATE TABLE unanswered_watches (signature VARCHAR NOT NULL, trajectory BIGINT NOT NULL);

-- The findings that the last run held back, each for an "Expected" line or for a preference.
CREATE TABLE suppressions (
    trajectory BIGINT NOT NULL,
    turns INTEGER[] NOT NULL,
    signature VARCHAR NOT NULL,
    reason VARCHAR NOT NULL USING COMPRESSION zstd,
    line VARCHAR,
    preference INTEGER
);
