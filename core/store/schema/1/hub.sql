-- One row for each deployment or activation. The newest row of a name that is not undone is in force.
CREATE TABLE hub_steps (
    id INTEGER PRIMARY KEY,
    repo BLOB NOT NULL,
    name TEXT NOT NULL,
    -- applying, done, undoing or undone. The two that end in -ing outlive only a process that was killed.
    state TEXT NOT NULL,
    -- While -ing: the inode that the deployed folder has once the change is made, or NULL for no folder.
    witness TEXT,
    -- JSON: who, when, source, commit, values, and each file's mode and hash before and after.
    record TEXT NOT NULL
);
CREATE INDEX hub_steps_by_repo ON hub_steps (repo, name);

-- File contents by SHA-256, for showing conflicts and for rolling back.
CREATE TABLE hub_contents (
    hash TEXT PRIMARY KEY,
    data BLOB NOT NULL
);
