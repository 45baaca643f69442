-- The files of a workspace at one moment. `tree` is a git tree in our own repository for that workspace.
-- `label` is a packed phrase, and `details` is JSON: the blob of unusual modes, what was left out, and the user's HEAD.
CREATE TABLE checkpoints (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    at REAL NOT NULL,
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    vendor TEXT,
    session TEXT,
    workspace BLOB NOT NULL,
    tree TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX checkpoints_by_workspace ON checkpoints (workspace, seq);
CREATE INDEX checkpoints_by_session ON checkpoints (session, seq);
