CREATE TABLE model_calls (
    called_at TIMESTAMP NOT NULL,
    run BIGINT,
    purpose VARCHAR NOT NULL,
    model VARCHAR NOT NULL,
    topic VARCHAR NOT NULL,   -- shared by the calls of one job, so that their replies load in one query
    digest VARCHAR NOT NULL,  -- of the whole request
    trajectories BIGINT[] NOT NULL,
    instructions VARCHAR NOT NULL USING COMPRESSION zstd,
    prompt VARCHAR NOT NULL USING COMPRESSION zstd,
    reply VARCHAR NOT NULL USING COMPRESSION zstd,
    response VARCHAR USING COMPRESSION zstd,  -- the API's JSON, for replay
    failure VARCHAR,
    input_tokens BIGINT NOT NULL,
    cached_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    cost_usd DOUBLE,       -- null where the model's price is unknown
    awaited_batch VARCHAR  -- set until the Message Batch that holds the call is collected
);

-- Appended only: the latest row for a question, judge and trajectory counts.
CREATE TABLE verdicts (
    question VARCHAR NOT NULL,
    judge VARCHAR NOT NULL,
    trajectory BIGINT NOT NULL,
    digest VARCHAR NOT NULL,  -- of the trajectory as it was read
    outcome VARCHAR NOT NULL,
    score DOUBLE NOT NULL,
    turns INTEGER[] NOT NULL,
    reason VARCHAR NOT NULL USING COMPRESSION zstd,
    judged_at TIMESTAMP NOT NULL
);

CREATE TABLE search_marks (
    question VARCHAR NOT NULL,
    trajectory BIGINT NOT NULL,
    is_match BOOLEAN NOT NULL
);

CREATE TABLE searches (
    id BIGINT NOT NULL,
    name VARCHAR NOT NULL,  -- empty until a person names it
    question VARCHAR NOT NULL,
    judge VARCHAR NOT NULL,
    filters VARCHAR NOT NULL,  -- a JSON object
    quick BOOLEAN NOT NULL,
    asked_at TIMESTAMP NOT NULL,
    matches BIGINT NOT NULL,
    candidates BIGINT NOT NULL
);

-- How a search that left some conversations unread ended. It holds for as long as `state` does.
CREATE TABLE search_endings (
    question VARCHAR NOT NULL,
    judge VARCHAR NOT NULL,
    state VARCHAR NOT NULL,  -- a digest of the candidates and their content
    read_closely BIGINT,     -- by the local judge
    missed DOUBLE            -- by a quick search, as it estimated
);
