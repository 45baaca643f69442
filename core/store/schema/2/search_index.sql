-- The parts of the history's index, each a file in `search/`. One holds the calls from `first` to `last`, except parked
-- ones, as they stood at the number `as_of` in `changes`.
CREATE TABLE index_parts (
    first INTEGER PRIMARY KEY,
    last INTEGER NOT NULL,
    as_of INTEGER NOT NULL,
    file TEXT NOT NULL
);
