-- name: ListRunsAcross :many
-- Those that had started by a moment, and ended after its day.
SELECT * FROM runs WHERE site_id = @site_id AND day > @day::date AND started_at < @moment::timestamptz;

-- name: ListStartedJobs :many
SELECT j.shown, s.taken_at::timestamptz AS taken FROM live_jobs j JOIN snapshots s USING (site_id, server)
WHERE j.site_id = @site_id AND j.server = ANY(@servers::text[]) AND j.running > 0 AND NOT j.sums_array;
