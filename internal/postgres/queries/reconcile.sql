-- name: ListRunsAcross :many
-- Those that had started by a moment, and ended after its day.
SELECT * FROM runs WHERE site_id = @site_id AND day > @day::date AND started_at < @moment::timestamptz;

-- name: ListStartedJobs :many
SELECT shown FROM live_jobs WHERE site_id = @site_id AND server = ANY(@servers::text[]) AND running > 0 AND NOT sums_array;
