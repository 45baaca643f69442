-- What a session was asked, and where its turn stands. All texts from the agent or its user are masked.
ALTER TABLE sessions ADD COLUMN project TEXT;
ALTER TABLE sessions ADD COLUMN transcript TEXT;
ALTER TABLE sessions ADD COLUMN model TEXT;
-- The start of its first prompt.
ALTER TABLE sessions ADD COLUMN task TEXT;
-- `working`, `asking` or `done`, and since when. NULL in a row that was stored in format 1.
ALTER TABLE sessions ADD COLUMN state TEXT;
ALTER TABLE sessions ADD COLUMN changed_at REAL;
-- While it is `asking`: what, as JSON, and which subagent asks, or '' for the agent itself.
ALTER TABLE sessions ADD COLUMN asks TEXT;
ALTER TABLE sessions ADD COLUMN asker TEXT;
-- How its last turn ended: `finished`, `interrupted` or `failed`. NULL before the first one.
ALTER TABLE sessions ADD COLUMN ending TEXT;
ALTER TABLE sessions ADD COLUMN last_message TEXT;
-- When the operator last looked at it.
ALTER TABLE sessions ADD COLUMN seen_at REAL;
ALTER TABLE sessions ADD COLUMN stopped_by TEXT;
-- JSON: the subagents that are running.
ALTER TABLE sessions ADD COLUMN subagents TEXT;
-- JSON: what leads to its terminal, as `vendors/steering.py` describes.
ALTER TABLE sessions ADD COLUMN surroundings TEXT;
