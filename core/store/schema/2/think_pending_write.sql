ALTER TABLE think_steps RENAME COLUMN doubt TO pending_write;
