-- The operator's messages to agents. `text` is whole while it is queued, and masked once it is delivered.
CREATE TABLE messages (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    vendor TEXT NOT NULL,
    session TEXT NOT NULL,
    who TEXT NOT NULL,
    queued_at REAL NOT NULL,
    delivered_at REAL,
    text TEXT NOT NULL
);
CREATE INDEX messages_by_session ON messages (vendor, session, delivered_at);
