-- How a search that left some conversations unread ended. It holds for as long as `state` does.
CREATE TABLE search_endings (
    question VARCHAR NOT NULL,
    judge VARCHAR NOT NULL,
    state VARCHAR NOT NULL,  -- a digest of the candidates and their content
    read_closely BIGINT,     -- by the local judge
    missed DOUBLE            -- by a quick search, as it estimated
);
