CREATE TABLE trajectories (
    key BIGINT NOT NULL,
    id VARCHAR NOT NULL,
    revision BIGINT NOT NULL,  -- from a project-wide counter: higher means changed later
    digest VARCHAR NOT NULL,   -- of the turns' content
    started_at TIMESTAMP,      -- null where the export has no times
    ended_at TIMESTAMP,
    imported_at TIMESTAMP NOT NULL,
    request VARCHAR NOT NULL USING COMPRESSION zstd,  -- the start of the first user message
    turn_count INTEGER NOT NULL,
    call_count INTEGER NOT NULL,
    error_count INTEGER NOT NULL,
    chars BIGINT NOT NULL,
    latency_ms DOUBLE,
    input_tokens BIGINT,
    output_tokens BIGINT,
    models VARCHAR[] NOT NULL,
    tools VARCHAR[] NOT NULL,
    tags VARCHAR[] NOT NULL,
    trace_ids VARCHAR[] NOT NULL,
    metadata VARCHAR NOT NULL USING COMPRESSION zstd,         -- a JSON object
    tool_definitions VARCHAR NOT NULL USING COMPRESSION zstd  -- a JSON array
);

CREATE TABLE turns (
    trajectory BIGINT NOT NULL,
    position INTEGER NOT NULL,
    role VARCHAR NOT NULL,
    text VARCHAR NOT NULL USING COMPRESSION zstd,
    tool_calls VARCHAR USING COMPRESSION zstd,  -- a JSON array
    tool_name VARCHAR,
    call_id VARCHAR,
    error BOOLEAN NOT NULL,
    failed BOOLEAN NOT NULL,
    agent VARCHAR,
    parent_call_id VARCHAR,
    thinking VARCHAR NOT NULL USING COMPRESSION zstd,
    media VARCHAR,  -- a JSON array
    started_at TIMESTAMP,
    latency_ms DOUBLE,
    input_tokens BIGINT,
    output_tokens BIGINT,
    model VARCHAR,
    finish_reason VARCHAR,
    key INTEGER NOT NULL  -- unique in its trajectory, and unchanged when the position moves
);

CREATE TABLE feedback (
    trajectory BIGINT NOT NULL,
    key VARCHAR NOT NULL,
    score DOUBLE,
    comment VARCHAR NOT NULL,
    source VARCHAR NOT NULL  -- import or review
);

-- Each trajectory's worst score, from 0 (bad) to 1 (good). Exports don't state their scales, so a key's
-- scale is the smallest usual one that holds its scores. Keys that name a fault count the other way round.
CREATE VIEW ratings AS
WITH scales AS (
    SELECT key,
           least(min(score), CASE WHEN max(score) > 1 THEN 1 ELSE 0 END) AS low,
           CASE WHEN max(score) <= 1 THEN 1 WHEN max(score) <= 5 THEN 5 WHEN max(score) <= 10 THEN 10
                ELSE greatest(max(score), 100) END AS high,
           regexp_matches(key, '^(is_?)?(toxic|halluc|harm|error|fail|frustrat|thumbs.?down|dislike)', 'i') AS fault
    FROM feedback WHERE score IS NOT NULL GROUP BY key
)
SELECT trajectory, min(CASE WHEN fault THEN high - score ELSE score - low END / (high - low)) AS rating
FROM feedback JOIN scales USING (key) WHERE score IS NOT NULL GROUP BY trajectory;
