-- name: ClaimSnapshot :execrows
-- ClaimSnapshot locks a server's row, and changes it only for a later report.
INSERT INTO snapshots (site_id, server, reported_at, interval_seconds, failure)
VALUES (@site_id, @server, @reported_at, @interval_seconds, @failure)
ON CONFLICT (site_id, server) DO UPDATE
SET reported_at = excluded.reported_at, interval_seconds = excluded.interval_seconds, failure = excluded.failure
WHERE snapshots.reported_at < excluded.reported_at;

-- name: SetSnapshotOverview :exec
UPDATE snapshots SET taken_at = reported_at, overview = @overview WHERE site_id = @site_id AND server = @server;

-- name: AnnounceSnapshot :exec
SELECT pg_notify(@channel::text, '');

-- name: ListSnapshots :many
SELECT site_id, server, reported_at FROM snapshots;

-- name: GetSnapshot :one
SELECT reported_at, interval_seconds, failure, overview FROM snapshots WHERE site_id = @site_id AND server = @server;

-- name: DeleteLiveJobs :exec
DELETE FROM live_jobs WHERE site_id = @site_id AND server = @server;

-- name: AddLiveJobs :copyfrom
INSERT INTO live_jobs (site_id, server, job_id, array_id, sums_array, task_prefix, running, waiting, stage, cannot_run, name,
    user_name, project_code, queue, model, gpus, submitted_at, started_at, unit, at_most, uncertain, shown)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22);

-- name: AnalyzeLiveJobs :exec
ANALYZE (SKIP_LOCKED) live_jobs;

-- name: ListLiveJobs :many
-- ListLiveJobs matches a user, a project or a name only on jobs whose names the viewer may see.
SELECT shown FROM live_jobs
CROSS JOIN LATERAL (SELECT user_name = ANY(@own_names::text[]) AND EXISTS (
  SELECT FROM (SELECT unnest(@own_names::text[]) AS held_name, unnest(@own_from::timestamptz[]) AS since, unnest(@own_until::timestamptz[]) AS until) held
  WHERE held.held_name = user_name AND submitted_at >= held.since AND submitted_at < held.until
) AS job) own
WHERE site_id = @site_id AND array_id = @array_id AND server = ANY(@servers::text[])
  AND (NOT @only_running::boolean OR running > 0)
  AND (NOT @only_waiting::boolean OR waiting > 0)
  AND (NOT @only_cannot_run::boolean OR cannot_run)
  AND (@queue::text = '' OR queue = @queue)
  AND (@model::text = '' OR @model = ANY(string_to_array(model, '+')))
  AND (@user_name::text = '' OR user_name = @user_name) AND (NOT @only_own::boolean OR own.job)
  AND (@project_code::text = '' OR project_code = @project_code)
  AND (@user_name = '' AND @project_code = ''
    OR @sees_all::boolean OR project_code = ANY(@sees_projects::text[]) OR own.job)
  AND (@search::text = ''
    OR (job_id = @job_id::text OR @id_start::text <> '' AND starts_with(job_id, @id_start)
      OR task_prefix <> '' AND starts_with(@job_id, task_prefix)) AND server <> ALL(coalesce(@other_servers::text[], '{}'))
    OR strpos(lower(name), lower(@search)) > 0 AND (@sees_all OR project_code = ANY(@sees_projects) OR own.job))
ORDER BY
  @job_id <> '' AND job_id <> @job_id,
  CASE @sort_key::text WHEN 'gpus' THEN gpus WHEN 'cost' THEN at_most
    WHEN 'waited' THEN extract(epoch FROM coalesce(started_at, @now::timestamptz) - submitted_at) END * @direction::integer,
  stage, submitted_at, job_id, server
LIMIT @most::bigint OFFSET @skipped::bigint;

-- name: SumCommitted :many
WITH open AS MATERIALIZED (
    SELECT j.project_code, j.user_name, j.unit, j.uncertain, j.at_most, j.running + j.waiting AS listed, j.running + j.waiting - j.ended_tasks AS tasks
    FROM live_job_progress j
    WHERE j.site_id = @site_id AND j.project_code = ANY(@project_codes::text[]) AND j.server = ANY(@servers::text[])
      AND NOT j.cannot_run AND NOT j.ended AND NOT j.in_block
)
SELECT project_code, user_name, unit, sum(tasks)::bigint AS jobs, coalesce(sum(tasks) FILTER (WHERE uncertain), 0)::bigint AS uncertain,
    trim_scale(round(sum(at_most * tasks / listed), 6))::numeric AS amount
FROM open WHERE tasks > 0
GROUP BY project_code, user_name, unit;

-- name: AddHourlyLoads :exec
INSERT INTO hourly_loads (site_id, server, hour, queue, model, snapshots, gpus, busy_gpus, down_gpus, running, waiting, waiting_gpus)
SELECT @site_id, @server, @hour, unnest(@queues::text[]), unnest(@models::text[]), 1, unnest(@gpus::bigint[]),
    unnest(@busy_gpus::bigint[]), unnest(@down_gpus::bigint[]), unnest(@running::bigint[]), unnest(@waiting::bigint[]),
    unnest(@waiting_gpus::bigint[])
ON CONFLICT (site_id, server, hour, queue, model) DO UPDATE
SET snapshots = hourly_loads.snapshots + 1, gpus = hourly_loads.gpus + excluded.gpus,
    busy_gpus = hourly_loads.busy_gpus + excluded.busy_gpus, down_gpus = hourly_loads.down_gpus + excluded.down_gpus,
    running = hourly_loads.running + excluded.running, waiting = hourly_loads.waiting + excluded.waiting,
    waiting_gpus = hourly_loads.waiting_gpus + excluded.waiting_gpus;

-- name: DeleteOldLoads :exec
DELETE FROM hourly_loads WHERE site_id = @site_id AND server = @server AND hour < @oldest;

-- name: ListHourlyLoads :many
SELECT * FROM hourly_loads WHERE site_id = @site_id AND hour >= @oldest ORDER BY server, queue, model, hour;

-- name: GetCollectorCursor :one
SELECT coalesce((SELECT position FROM collector_cursors WHERE site_id = @site_id AND server = @server), '')::text;

-- name: SetCollectorCursor :exec
INSERT INTO collector_cursors (site_id, server, position) VALUES (@site_id, @server, @position)
ON CONFLICT (site_id, server) DO UPDATE SET position = excluded.position, failure = '', failed_at = NULL;

-- name: SetAccountingFailure :exec
INSERT INTO collector_cursors (site_id, server, position, failure, failed_at) VALUES (@site_id, @server, '', @failure, @failed_at::timestamptz)
ON CONFLICT (site_id, server) DO UPDATE SET failure = excluded.failure, failed_at = excluded.failed_at;

-- name: GetAccountingFailure :one
SELECT coalesce((SELECT failure FROM collector_cursors WHERE site_id = @site_id AND server = @server AND failed_at > @since::timestamptz), '')::text;
