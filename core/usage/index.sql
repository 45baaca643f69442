-- How far each transcript has been read. `progress` is a `Progress` as JSON.
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL UNIQUE,
    vendor TEXT NOT NULL,
    session TEXT NOT NULL,
    -- The file's stamp when it was read to its end, or '' if there is more to read.
    stamp TEXT NOT NULL,
    offset INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    progress TEXT NOT NULL,
    -- How many of its lines could not be read.
    damaged INTEGER NOT NULL,
    -- Whether it holds replies that are counted under another file. If that one goes, it is read again.
    shares INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX files_by_session ON files (vendor, session);

-- Each reply of a model, once. `id` is a hash of the vendor's. `cost` is in billionths of a dollar at list
-- price, and NULL for a model without one.
CREATE TABLE replies (
    id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL,
    total INTEGER NOT NULL,
    at REAL NOT NULL,
    input INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cache_read INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    cost INTEGER
);
CREATE INDEX replies_by_time ON replies (at);

-- Their sums for each quarter of an hour, so that a day starts on a boundary in every time zone.
CREATE TABLE totals (
    id INTEGER PRIMARY KEY,
    vendor TEXT NOT NULL,
    session TEXT NOT NULL,
    folder TEXT NOT NULL,
    model TEXT NOT NULL,
    quarter INTEGER NOT NULL,
    replies INTEGER NOT NULL DEFAULT 0,
    input INTEGER NOT NULL DEFAULT 0,
    output INTEGER NOT NULL DEFAULT 0,
    cache_read INTEGER NOT NULL DEFAULT 0,
    cache_write INTEGER NOT NULL DEFAULT 0,
    cost INTEGER DEFAULT 0,
    UNIQUE (vendor, session, folder, model, quarter)
);
CREATE INDEX totals_by_time ON totals (quarter);

CREATE TRIGGER reply_added AFTER INSERT ON replies BEGIN
    UPDATE totals SET replies = replies + 1, input = input + new.input, output = output + new.output,
        cache_read = cache_read + new.cache_read, cache_write = cache_write + new.cache_write,
        cost = cost + new.cost
    WHERE id = new.total;
END;
CREATE TRIGGER reply_removed AFTER DELETE ON replies BEGIN
    UPDATE totals SET replies = replies - 1, input = input - old.input, output = output - old.output,
        cache_read = cache_read - old.cache_read, cache_write = cache_write - old.cache_write,
        cost = cost - old.cost
    WHERE id = old.total;
END;

-- What `prices.look_up` gave for each model.
CREATE TABLE cards (
    model TEXT NOT NULL,
    variant TEXT NOT NULL,
    card TEXT NOT NULL,
    PRIMARY KEY (model, variant)
) WITHOUT ROWID;
