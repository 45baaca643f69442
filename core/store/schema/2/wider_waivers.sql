-- A waiver with a `project` holds in all of that project's checkouts, and one with `any_agent` for every vendor.
ALTER TABLE waivers ADD COLUMN project TEXT;
ALTER TABLE waivers ADD COLUMN any_agent INTEGER NOT NULL DEFAULT 0;
