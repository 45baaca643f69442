-- Notices of our own. `text` is a packed phrase. Two with the same `once` are one notice.
CREATE TABLE notices (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    level TEXT NOT NULL,
    source TEXT NOT NULL,
    text TEXT NOT NULL,
    once TEXT UNIQUE
);
