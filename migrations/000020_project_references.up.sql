-- What a finance office books a project's spend under. Either may be empty.
ALTER TABLE projects
    ADD COLUMN cost_centre     text NOT NULL DEFAULT '',
    ADD COLUMN grant_reference text NOT NULL DEFAULT '';
