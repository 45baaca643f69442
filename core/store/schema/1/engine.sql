-- What the operator last accepted of sofagent's config.yml. `repository` is the git folder that all of a
-- repository's worktrees share; `settings` is JSON.
CREATE TABLE accepted_configs (
    repository TEXT PRIMARY KEY,
    settings TEXT NOT NULL,
    accepted_at REAL NOT NULL
) WITHOUT ROWID;

-- Waived audit findings. `path` is from the repository's root, or `.` for findings that name no file.
CREATE TABLE finding_waivers (
    repository TEXT NOT NULL,
    rule TEXT NOT NULL,
    path TEXT NOT NULL,
    reason TEXT NOT NULL,
    who TEXT NOT NULL,
    expires_at REAL NOT NULL,
    PRIMARY KEY (repository, rule, path)
) WITHOUT ROWID;
