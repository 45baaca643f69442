-- What has been, or is to be, posted to the webhook. The key makes each thing announced once, whichever
-- process sees it. `event` is JSON; `state` is `due`, `posting`, `sent` or `failed`.
CREATE TABLE announcements (
    key TEXT PRIMARY KEY,
    at REAL NOT NULL,
    event TEXT NOT NULL,
    state TEXT NOT NULL,
    tries INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX announcements_by_state ON announcements (state, at);
