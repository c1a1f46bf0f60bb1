-- The resource options of a Slurm job, from its submit line or from the collector's view of it.
-- They are whole if no script can have added to them.
ALTER TABLE runs ADD COLUMN options text NOT NULL DEFAULT '', ADD COLUMN options_whole boolean NOT NULL DEFAULT false;

-- It rises whenever a run of the site is added or changed.
ALTER TABLE ledgers ADD COLUMN version bigint NOT NULL DEFAULT 0;

-- The options that each Slurm job had when a collector first listed it, kept until its runs have reached the ledger.
-- The tasks of an array share the row of its number.
CREATE TABLE listed_options (
    site_id      text COLLATE "C" NOT NULL,
    server       text COLLATE "C" NOT NULL,
    job_id       text COLLATE "C" NOT NULL,
    user_name    text COLLATE "C" NOT NULL,
    submitted_at timestamptz NOT NULL,
    options      text NOT NULL,
    PRIMARY KEY (job_id, server, site_id)
);
CREATE INDEX listed_options_by_age ON listed_options (site_id, server, submitted_at);

-- The share of exact estimates that a site's next one is compared with: its best, or its lowest since admins were told of a fall.
CREATE TABLE accuracy_levels (
    site_id text PRIMARY KEY REFERENCES sites,
    percent integer NOT NULL,
    told_at timestamptz
);

ALTER TABLE alerts
    ADD COLUMN site_id text REFERENCES sites,
    DROP CONSTRAINT alerts_kind_check,
    DROP CONSTRAINT alerts_check1,
    ADD CONSTRAINT alerts_kind_check CHECK (kind IN ('threshold', 'shortfall', 'expiry', 'request', 'decision', 'accuracy')),
    ADD CONSTRAINT alerts_one_subject CHECK (num_nonnulls(project_id, request_id, site_id) = 1),
    ADD CONSTRAINT alerts_site_check CHECK ((site_id IS NOT NULL) = (kind = 'accuracy'));
