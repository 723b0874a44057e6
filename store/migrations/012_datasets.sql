CREATE TABLE datasets (name VARCHAR PRIMARY KEY, created_at TIMESTAMP NOT NULL);

-- A trajectory is one example of a dataset, however many sources it came from: a row for each.
CREATE TABLE dataset_entries (
    dataset VARCHAR NOT NULL,
    trajectory BIGINT NOT NULL,
    source VARCHAR NOT NULL,
    issue BIGINT,
    turns INTEGER[] NOT NULL,
    input_end INTEGER,  -- the key of the input's last turn; null where `turns` decide it
    assertions VARCHAR NOT NULL USING COMPRESSION zstd,  -- a JSON array
    place BIGINT NOT NULL
);

CREATE TABLE queues (name VARCHAR PRIMARY KEY, created_at TIMESTAMP NOT NULL);

CREATE TABLE queue_items (
    queue VARCHAR NOT NULL,
    trajectory BIGINT NOT NULL,
    place BIGINT NOT NULL,
    verdict VARCHAR,
    note VARCHAR NOT NULL,
    reviewed_at TIMESTAMP
);
