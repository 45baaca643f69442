-- The files whose changes become notices, as they were last seen. An empty digest is a missing file.
CREATE TABLE watched_files (
    path TEXT PRIMARY KEY,
    digest TEXT NOT NULL
) WITHOUT ROWID;
