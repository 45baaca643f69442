-- The names of effects, with spaces between them. They are NULL in a row that was stored in format 1.
ALTER TABLE calls ADD COLUMN effects TEXT;
ALTER TABLE waivers ADD COLUMN effects TEXT;
-- The main checkout of the call's repository, or else its folder.
ALTER TABLE calls ADD COLUMN project TEXT;
