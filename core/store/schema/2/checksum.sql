-- A quick checksum of what a call would do, by which a repeat, or a later event of the same call, is found.
ALTER TABLE calls ADD COLUMN checksum INTEGER;
