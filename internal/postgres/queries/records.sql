-- name: FindRunsOfJobs :many
-- This is to be one pass through runs_of_job, even before the table has statistics. So the planner is told the range
-- of the ids and not their number, and IS TRUE keeps it from the indexes by site.
SELECT * FROM runs
WHERE job_id = ANY(ARRAY(SELECT unnest(@job_ids::text[]))) AND job_id BETWEEN @least_id::text AND @greatest_id::text
    AND (site_id = @site_id AND ended_at >= @ended_since::timestamptz) IS TRUE
ORDER BY id + 0;

-- name: FindRunEvents :many
SELECT import, facts FROM run_events
WHERE job_id = ANY(ARRAY(SELECT unnest(@job_ids::text[]))) AND site_id = @site_id;

-- name: CopyRunEvents :copyfrom
INSERT INTO run_events (site_id, import, job_id, facts) VALUES ($1, $2, $3, $4);

-- name: GetGreatestJobIDs :one
-- GetGreatestJobIDs returns the last id, up to a given one, among runs and among events.
SELECT coalesce((SELECT max(r.job_id) FROM runs r WHERE r.job_id <= @up_to::text), '')::text AS of_runs,
    coalesce((SELECT max(e.job_id) FROM run_events e WHERE e.job_id <= @up_to::text), '')::text AS of_events;
