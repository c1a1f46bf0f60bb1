-- An alert about idle GPUs names a job or an array on a server, and a digest the Monday of its week.
ALTER TABLE alerts
    ADD COLUMN server text NOT NULL DEFAULT '',
    ADD COLUMN job_id text NOT NULL DEFAULT '',
    ADD COLUMN week date,
    -- The kind of avoidable spend that all of a digest's jobs count under, if there is one.
    ADD COLUMN avoidable text NOT NULL DEFAULT '',
    DROP CONSTRAINT alerts_kind_check,
    DROP CONSTRAINT alerts_site_check,
    ADD CONSTRAINT alerts_kind_check
        CHECK (kind IN ('threshold', 'shortfall', 'expiry', 'request', 'decision', 'accuracy', 'idle_job', 'idle_week')),
    ADD CONSTRAINT alerts_site_check CHECK ((site_id IS NOT NULL) = (kind IN ('accuracy', 'idle_job', 'idle_week'))),
    ADD CONSTRAINT alerts_job_check CHECK ((job_id <> '') = (kind = 'idle_job')),
    ADD CONSTRAINT alerts_week_check CHECK ((week IS NOT NULL) = (kind = 'idle_week'));
CREATE UNIQUE INDEX alerts_once_a_week ON alerts (site_id, week, person_id) WHERE week IS NOT NULL;

-- The runs whose user has been told of their idle GPUs. An array has one row, under its number and the start of 1970.
CREATE TABLE told_idle_jobs (
    site_id    text COLLATE "C" NOT NULL REFERENCES sites,
    server     text COLLATE "C" NOT NULL,
    job_id     text COLLATE "C" NOT NULL,
    started_at timestamptz NOT NULL,
    -- A scheduler may give the same number to another's array.
    user_name  text COLLATE "C" NOT NULL,
    -- When the job was last seen to be listed, which is looked at once a day.
    listed_at  timestamptz NOT NULL,
    PRIMARY KEY (site_id, server, job_id, started_at, user_name)
);
