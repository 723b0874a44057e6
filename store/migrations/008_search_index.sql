CREATE TABLE search_index (
    trajectory BIGINT NOT NULL,
    digest VARCHAR NOT NULL,  -- of the trajectory when it was indexed
    method VARCHAR NOT NULL,  -- names the models and the way of telling; rows of another method are replaced
    statements BLOB NOT NULL USING COMPRESSION zstd
);
