-- What submit hooks have set aside for jobs that no snapshot has listed yet.
CREATE TABLE claims (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    project_id bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
    server     text COLLATE "C" NOT NULL,
    user_name  text COLLATE "C" NOT NULL,
    unit       text COLLATE "C" NOT NULL,
    amount     numeric NOT NULL CHECK (amount > 0),
    -- True for what a change adds to a job that the scheduler already has.
    for_change boolean NOT NULL,
    made_at    timestamptz NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_delay = 0);
CREATE INDEX claims_of_project ON claims (project_id);

-- The latest listing of a site's Slurm accounts or Unix groups, which Drift compares with its projects.
CREATE TABLE scheduler_accounts (
    site_id  text COLLATE "C" PRIMARY KEY REFERENCES sites,
    taken_at timestamptz NOT NULL,
    accounts jsonb NOT NULL
);
