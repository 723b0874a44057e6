-- How far each remote project has been pulled.
CREATE TABLE pulls (source VARCHAR PRIMARY KEY, bookmark VARCHAR NOT NULL);

-- The files that a watch has imported, as they were then.
CREATE TABLE watched_files (path VARCHAR PRIMARY KEY, stamp VARCHAR NOT NULL);

-- At most one row: the watch that was last started.
CREATE TABLE watch_plan (plan VARCHAR NOT NULL);

-- At most one row: the last action that the webhook has accepted, or that was old news when it was set.
CREATE TABLE announcements (action INTEGER NOT NULL);

-- A row here means that deleted text may still lie in the file's unused blocks.
CREATE TABLE unfinished_erasures (deleted_at TIMESTAMP NOT NULL);
