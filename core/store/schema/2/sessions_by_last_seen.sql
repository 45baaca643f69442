CREATE INDEX sessions_by_last_seen ON sessions (last_seen);
