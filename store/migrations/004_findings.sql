CREATE TABLE findings (
    trajectory BIGINT NOT NULL,
    turns INTEGER[] NOT NULL,
    category VARCHAR NOT NULL,
    detector VARCHAR NOT NULL,
    signature VARCHAR NOT NULL,
    reason VARCHAR NOT NULL USING COMPRESSION zstd,
    tool VARCHAR,
    details VARCHAR NOT NULL USING COMPRESSION zstd  -- a JSON object
);

-- At most one row. It quotes the trajectories that it was learned from, and goes when one of them does.
CREATE TABLE agent_profile (
    trajectories BIGINT[] NOT NULL,
    profile VARCHAR NOT NULL USING COMPRESSION zstd  -- a JSON object
);

-- The requests that a detector has sorted into topics. A topic's identity rests on these rows.
CREATE TABLE topic_members (
    detector VARCHAR NOT NULL,
    trajectory BIGINT NOT NULL,
    turn INTEGER NOT NULL,  -- the key of its finding's first turn
    request VARCHAR NOT NULL USING COMPRESSION zstd,
    topic VARCHAR NOT NULL,
    vector BLOB NOT NULL  -- float16
);
