-- What the operator waived. `covers` is JSON: the call's fingerprint for the scope `call`, a list of commands
-- (each a list of words) for `command`, and null for `tool`. `summary` is the call's, with secrets masked.
CREATE TABLE waivers (
    id TEXT PRIMARY KEY,
    tool TEXT NOT NULL,
    scope TEXT NOT NULL,
    vendor TEXT NOT NULL,
    workspace TEXT NOT NULL,
    covers TEXT NOT NULL,
    summary TEXT NOT NULL,
    shell INTEGER NOT NULL,
    call_id TEXT NOT NULL,
    created_by TEXT NOT NULL,
    created_at REAL NOT NULL,
    expires_at REAL NOT NULL,
    revoked_at REAL,
    uses INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX waivers_by_expiry ON waivers (expires_at);
