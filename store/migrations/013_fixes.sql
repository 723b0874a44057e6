-- The latest fix of each issue.
CREATE TABLE fixes (
    issue BIGINT NOT NULL,
    trajectories BIGINT[] NOT NULL,
    record VARCHAR NOT NULL USING COMPRESSION zstd  -- the whole fix, as JSON
);
