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
    -- True for a job that the portal expects not to run. Such claims count only against other such jobs.
    doubtful   boolean NOT NULL,
    made_at    timestamptz NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_delay = 0);
CREATE INDEX claims_of_project ON claims (project_id);

-- The latest listing of a site's Slurm accounts or Unix groups, which Drift compares with its projects.
CREATE TABLE scheduler_accounts (
    site_id  text COLLATE "C" PRIMARY KEY REFERENCES sites,
    taken_at timestamptz NOT NULL,
    accounts jsonb NOT NULL
);

-- Each listed job or task, with what has reached the ledger since its snapshot. A run that ended in a requeue leaves its job to run
-- again. So may a preemption or a node's failure, and one in the snapshot's own second is taken to be why the job is listed as waiting.
CREATE VIEW live_job_progress AS
SELECT j.site_id, j.server, j.job_id, j.array_id, j.name, j.user_name, j.project_code, j.running, j.waiting,
    j.cannot_run, j.unit, j.at_most, j.uncertain, j.shown,
    coalesce(since.ended, false)::boolean AS ended, coalesce(since.requeued, false)::boolean AS requeued,
    coalesce(extract(epoch FROM since.resized_at - j.started_at), 0)::bigint AS seconds_before_resize,
    (SELECT count(DISTINCT r.job_id) FROM runs r
        WHERE j.task_prefix <> '' AND r.job_id > j.task_prefix AND r.job_id < j.task_prefix || '~' AND r.job_id <> j.job_id
          AND r.server = j.server AND r.site_id = j.site_id AND r.started_at >= date_trunc('second', s.taken_at) AND r.ending <> 'requeued'
          AND NOT EXISTS (SELECT FROM live_jobs own
            WHERE own.site_id = j.site_id AND own.array_id = j.array_id AND own.server = j.server AND own.job_id = r.job_id)
    )::bigint AS ended_tasks,
    -- A block has paid for a job that started in it, or that waits while it has yet to end.
    EXISTS (SELECT FROM held_blocks b
        WHERE b.site_id = j.site_id AND b.project_code = j.project_code AND b.model = j.model AND j.unit IN (b.unit, '')
          AND b.starts_at <= coalesce(j.started_at, b.starts_at) AND coalesce(j.started_at, s.taken_at) < b.ends_at
    )::boolean AS in_block
FROM live_jobs j
JOIN snapshots s USING (site_id, server)
CROSS JOIN LATERAL (
    SELECT bool_or(r.ending NOT IN ('requeued', 'resized')) AS ended, bool_or(r.ending = 'requeued') AS requeued,
        max(r.ended_at) FILTER (WHERE r.ending = 'resized') AS resized_at
    FROM runs r
    WHERE r.job_id = j.job_id AND r.server = j.server AND r.site_id = j.site_id
      AND (r.ended_at > j.started_at OR r.started_at >= coalesce(j.started_at, date_trunc('second', s.taken_at))
        AND (r.ended_at > s.taken_at OR r.ending NOT IN ('requeued', 'resized', 'preempted', 'node_failure')))
) since
WHERE NOT j.sums_array;
