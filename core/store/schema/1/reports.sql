-- The reports of our own audits. `body` is the whole report as JSON; `at` and `repository` repeat two of its
-- fields for looking up. The ledger holds a digest of each row. Rows are only ever added.
CREATE TABLE reports (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    at REAL NOT NULL,
    repository TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX reports_by_time ON reports (at);
