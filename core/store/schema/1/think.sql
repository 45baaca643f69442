-- What the operator changed in think.md, for undo and for finishing after a kill.
CREATE TABLE think_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    state TEXT NOT NULL, -- making, made or undoing
    kind TEXT NOT NULL, -- added, reworded, edited, confirmed or retired
    lessons TEXT NOT NULL, -- JSON: [[digest, masked text], …]
    replaces TEXT -- the digest of the wording that a rewording removed
);

-- One file's part in a change. Steps are made in the order of their ids, and undone in reverse.
CREATE TABLE think_steps (
    id INTEGER PRIMARY KEY,
    change INTEGER NOT NULL,
    file BLOB NOT NULL,
    splices TEXT NOT NULL, -- JSON: [[at, old, new, text before, text after], …]
    applied INTEGER NOT NULL DEFAULT 0,
    doubt TEXT -- while the file is being written: 'append', or the name of a row in think_replaced
);
CREATE INDEX think_steps_by_change ON think_steps (change);

-- The wordings that the operator stands behind. They outlive the undo history.
CREATE TABLE think_reviews (
    change INTEGER NOT NULL,
    digest TEXT NOT NULL,
    text TEXT, -- masked; NULL once the operator has retired or reworded it
    PRIMARY KEY (change, digest)
);

-- Files that we replaced and keep a link to, as an agent may still be appending to them.
CREATE TABLE think_replaced (
    name TEXT PRIMARY KEY,
    at REAL NOT NULL,
    file BLOB NOT NULL,
    inode TEXT NOT NULL,
    staged BLOB, -- the new content's temporary file, until it is known to be in place
    carried INTEGER NOT NULL, -- the bytes up to here are accounted for in the new file
    carrying INTEGER, -- while more are being appended to it: up to here,
    lands_after INTEGER -- and the new file's size before that
);
