CREATE TABLE evaluators (
    issue BIGINT PRIMARY KEY,
    enabled BOOLEAN NOT NULL,
    record VARCHAR NOT NULL  -- the whole evaluator, as JSON
);

-- What an evaluator said about a trajectory: in its test, or while it monitors the project.
CREATE TABLE evaluator_results (
    issue BIGINT NOT NULL,
    purpose VARCHAR NOT NULL,  -- test or monitor
    trajectory BIGINT NOT NULL,
    digest VARCHAR NOT NULL,   -- of the content that was read
    outcome VARCHAR NOT NULL,  -- hit, clear, skipped or error
    turns INTEGER[] NOT NULL,
    reason VARCHAR NOT NULL USING COMPRESSION zstd
);

-- Every piece of evidence is a proposed example. Only what a person decided or edited is stored.
CREATE TABLE example_decisions (
    issue BIGINT NOT NULL,
    trajectory BIGINT NOT NULL,
    status VARCHAR NOT NULL,
    input_end INTEGER,   -- the key of the input's last turn
    assertions VARCHAR   -- a JSON array
);
