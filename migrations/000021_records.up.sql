-- An empty text, a zero count or a null is a fact that the record left out.
ALTER TABLE runs
    ADD COLUMN exec_host text NOT NULL DEFAULT '',
    ADD COLUMN run_count integer NOT NULL DEFAULT 0,
    -- How many seconds the PBS server's clocks were ahead of UTC at its end.
    ADD COLUMN clock_offset integer,
    -- The record's figures of what the run used, written name=value.
    ADD COLUMN used text NOT NULL DEFAULT '',
    -- These two are set for a run whose events change its charge. Its seconds are then those of its phases.
    ADD COLUMN phases bytea,
    ADD COLUMN phased_gpu_seconds numeric,
    DROP CONSTRAINT runs_job_id_started_at_server_site_id_key;

-- Any number of runs of no length may share their second with the run that goes on.
CREATE UNIQUE INDEX runs_of_job ON runs (job_id, started_at, server, site_id, (CASE WHEN ended_at > started_at THEN run_count END));

-- Records from the course of a run, such as a release of nodes. They may come before the run does, or after it.
CREATE TABLE run_events (
    site_id text COLLATE "C" NOT NULL,
    import  integer NOT NULL,
    job_id  text COLLATE "C" NOT NULL,
    facts   bytea NOT NULL
);
CREATE INDEX ON run_events (job_id);
