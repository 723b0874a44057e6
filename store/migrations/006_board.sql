-- What runs say about an issue. What people say is in `actions`, and store/issues.py lays it over this.
CREATE TABLE issues (
    id INTEGER NOT NULL,
    category VARCHAR NOT NULL,
    severity VARCHAR NOT NULL,
    tags VARCHAR[] NOT NULL,
    learned_from INTEGER[] NOT NULL,  -- the actions on like issues that set this severity or these tags
    causes VARCHAR NOT NULL,          -- a JSON array
    created_at TIMESTAMP NOT NULL,
    survivor INTEGER  -- where its merges lead, or its own id; null once its creation is undone
);

-- A run's wording can quote conversations, so it goes when they do. The next run writes it again.
CREATE TABLE issue_wordings (
    issue INTEGER NOT NULL,
    field VARCHAR NOT NULL,
    value VARCHAR NOT NULL,  -- JSON
    trajectories BIGINT[] NOT NULL
);

-- The triage log. It holds people's words and never a conversation's.
CREATE TABLE actions (
    id INTEGER NOT NULL,
    batch INTEGER NOT NULL,  -- shared by the actions of one click or command
    made_at TIMESTAMP NOT NULL,
    by_person BOOLEAN NOT NULL,
    kind VARCHAR NOT NULL,
    issue INTEGER NOT NULL,
    value VARCHAR NOT NULL,
    target INTEGER,
    count INTEGER NOT NULL,
    undone BOOLEAN NOT NULL,
    preference_off BOOLEAN NOT NULL
);

-- Evidence stays with the issue that it was found for, its home. A merge only moves `issues.survivor`.
CREATE TABLE sightings (
    key BIGINT NOT NULL,
    home INTEGER NOT NULL,
    trajectory BIGINT NOT NULL,
    turns INTEGER[] NOT NULL,
    failing INTEGER[] NOT NULL,  -- the turns at which it went wrong
    reason VARCHAR NOT NULL USING COMPRESSION zstd,
    source VARCHAR NOT NULL,
    signature VARCHAR,  -- of the finding
    action INTEGER,     -- set where a person's action added it
    added_at TIMESTAMP NOT NULL,
    happened_at TIMESTAMP,  -- null where the export has no times
    revision BIGINT         -- the trajectory's, when `happened_at` was read
);

CREATE TABLE removals (
    action INTEGER NOT NULL,
    home INTEGER NOT NULL,
    trajectory BIGINT NOT NULL,
    moved BOOLEAN NOT NULL  -- split off to another issue, so no counter-example
);

-- A removal stands until a person adds that conversation to the issue again.
CREATE VIEW standing_removals AS
SELECT removals.* FROM removals JOIN issues ON id = home
ANTI JOIN (
    SELECT survivor, trajectory, action FROM sightings JOIN issues ON id = home WHERE source = 'person'
) AS added ON added.survivor = issues.survivor AND added.trajectory = removals.trajectory
    AND added.action > removals.action;

CREATE VIEW placed_sightings AS
SELECT survivor AS issue, sightings.*, removal, removal IS NOT NULL AS removed
FROM sightings
JOIN issues ON issues.id = sightings.home
LEFT JOIN (
    SELECT home, trajectory, max(action) AS removal, arg_max(moved, action) AS moved
    FROM standing_removals GROUP BY ALL
) AS latest ON latest.home = sightings.home AND latest.trajectory = sightings.trajectory
    AND removal >= coalesce(sightings.action, 0)
WHERE survivor IS NOT NULL AND moved IS NOT true;

CREATE VIEW evidence AS
SELECT issue, trajectory, arg_max(turns, (NOT removed, turns != [], key)) AS turns,
       bool_and(removed) AS removed, max(happened_at) FILTER (NOT removed) AS happened_at
FROM placed_sightings GROUP BY issue, trajectory;
