-- Every call that reached the gate. `reason` and `note` are packed phrases; `input`, `edited`, `reads` and
-- `writes` are JSON. Times are seconds since the epoch.
CREATE TABLE calls (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    state TEXT NOT NULL,
    vendor TEXT NOT NULL,
    session TEXT,
    subagent TEXT,
    vendor_id TEXT,
    turn TEXT,
    tool TEXT NOT NULL,
    cwd TEXT NOT NULL,
    workspace TEXT NOT NULL,
    summary TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    traits TEXT NOT NULL,
    reason TEXT NOT NULL,
    note TEXT,
    reads TEXT NOT NULL,
    writes TEXT NOT NULL,
    asked_at REAL NOT NULL,
    deadline REAL,
    decided_at REAL,
    decided_by TEXT,
    outcome TEXT,
    outcome_detail TEXT,
    ended_at REAL,
    -- Last, because SQLite reads through a long value to reach the columns after it.
    edited TEXT,
    input TEXT NOT NULL
);
CREATE INDEX calls_parked ON calls (seq) WHERE state = 'parked';
CREATE INDEX calls_by_session ON calls (vendor, session, seq);
CREATE INDEX calls_by_time ON calls (asked_at);

-- What an agent last did. `event` is `start`, `call`, `outcome`, `stop` or `end`.
CREATE TABLE sessions (
    vendor TEXT NOT NULL,
    session TEXT NOT NULL,
    workspace TEXT NOT NULL,
    pid INTEGER,
    event TEXT NOT NULL,
    first_seen REAL NOT NULL,
    last_seen REAL NOT NULL,
    PRIMARY KEY (vendor, session)
) WITHOUT ROWID;

-- Single values, such as who halted the gate.
CREATE TABLE facts (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;
