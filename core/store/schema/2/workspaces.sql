-- Every checkout or plain folder that an agent has worked in. It outlives the calls and sessions that are pruned.
-- `project` is NULL where no call named it. Calls after the highest `last_call` are not in here yet.
CREATE TABLE workspaces (
    folder TEXT PRIMARY KEY,
    project TEXT,
    last_seen REAL NOT NULL,
    last_call INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO workspaces (folder, last_seen, last_call)
SELECT workspace, max(asked_at), max(seq) FROM calls GROUP BY workspace;
CREATE INDEX reports_by_repository ON reports (repository);
