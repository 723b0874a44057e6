CREATE TABLE runs (
    id BIGINT PRIMARY KEY,
    record VARCHAR NOT NULL  -- a JSON object of counts, times and notes
);

-- What each reader (the detectors, the Overview's questions, a hosted screener) last made of a trajectory.
CREATE TABLE readings (
    trajectory BIGINT NOT NULL,
    reader VARCHAR NOT NULL,
    version VARCHAR  -- the version that it read; null where it was asked and gave no answer
);

-- The investigator's conclusion about a cause.
CREATE TABLE rulings (
    signature VARCHAR NOT NULL,
    ruling VARCHAR NOT NULL,  -- a JSON object
    trajectories BIGINT[] NOT NULL
);

-- Where the investigator moved a finding: to one part of a split, or out of its group.
CREATE TABLE placements (
    trajectory BIGINT NOT NULL,
    found_as VARCHAR NOT NULL,  -- the finding's own signature
    signature VARCHAR           -- null where it was dismissed
);
