CREATE TABLE clusters (id INTEGER NOT NULL, parent INTEGER);

-- A name is made from conversations' words, so it goes when one of them does. The next update makes another.
CREATE TABLE cluster_names (
    cluster INTEGER NOT NULL,
    name VARCHAR NOT NULL,
    terms VARCHAR[] NOT NULL,
    named_by_claude BOOLEAN NOT NULL,
    trajectories BIGINT[] NOT NULL
);

CREATE TABLE members (
    trajectory BIGINT NOT NULL,
    digest VARCHAR NOT NULL,  -- of the content that was placed
    cluster INTEGER NOT NULL,
    subcluster INTEGER NOT NULL,
    x FLOAT NOT NULL,
    y FLOAT NOT NULL,
    path VARCHAR[] NOT NULL,  -- its first tools, in order
    late BOOLEAN NOT NULL     -- placed after the clusters were formed
);
