-- name: AddListedOptions :exec
-- The first view of a job stands, since Slurm writes some of what a job gets into its request.
INSERT INTO listed_options AS had (site_id, server, job_id, user_name, submitted_at, options)
SELECT @site_id, @server, unnest(@job_ids::text[]), unnest(@user_names::text[]), unnest(@submitted::timestamptz[]), unnest(@options::text[])
ON CONFLICT (job_id, server, site_id) DO UPDATE
SET user_name = excluded.user_name, submitted_at = excluded.submitted_at, options = excluded.options
WHERE had.submitted_at < excluded.submitted_at;

-- name: DeleteOldListedOptions :exec
DELETE FROM listed_options WHERE site_id = @site_id AND server = @server AND submitted_at < @oldest;

-- name: FindListedOptions :many
SELECT job_id, user_name, submitted_at, options FROM listed_options
WHERE job_id = ANY(@job_ids::text[]) AND server = @server AND site_id = @site_id;

-- name: GetAccuracyLevel :one
SELECT percent, told_at FROM accuracy_levels WHERE site_id = $1;

-- name: SetAccuracyLevel :exec
INSERT INTO accuracy_levels (site_id, percent, told_at) VALUES ($1, $2, $3)
ON CONFLICT (site_id) DO UPDATE SET percent = excluded.percent, told_at = excluded.told_at;
