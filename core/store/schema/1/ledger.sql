-- The keyed chain of what the operator decided. Rows are only ever added.
CREATE TABLE ledger (
    seq INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    who TEXT NOT NULL,
    body TEXT NOT NULL,
    mac TEXT NOT NULL
);
CREATE INDEX ledger_by_subject ON ledger (kind, subject);
