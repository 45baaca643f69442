-- Two lessons that the operator has said are neither the same nor opposed, by their digests. `one` is the lesser.
CREATE TABLE think_apart (
    one TEXT NOT NULL,
    other TEXT NOT NULL,
    PRIMARY KEY (one, other)
) WITHOUT ROWID;
-- An instruction file's text as it was last seen, masked. NULL for any other file, and for a large one.
ALTER TABLE watched_files ADD COLUMN text TEXT;
-- For a notice of such a file's change: a unified diff, masked.
ALTER TABLE notices ADD COLUMN diff TEXT;
