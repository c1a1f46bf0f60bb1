-- name: LockFundsOfProject :exec
SELECT pg_advisory_xact_lock(hashtextextended('funds of ' || @project_id::bigint, 0));

-- name: InsertClaim :exec
INSERT INTO claims (project_id, server, user_name, unit, amount, for_change, doubtful, made_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8);

-- name: DeleteLapsedClaims :exec
DELETE FROM claims WHERE project_id = @project_id AND made_at < @since;

-- name: SumClaims :many
SELECT p.code AS project_code, c.user_name, c.unit, sum(c.amount)::numeric AS amount
FROM claims c JOIN projects p ON p.id = c.project_id
WHERE p.site_id = @site_id AND p.code = ANY(@project_codes::text[]) AND c.made_at >= @since AND c.doubtful = @doubtful
GROUP BY 1, 2, 3;

-- name: ListClaimsOfServer :many
SELECT c.id, p.code AS project_code, c.user_name, c.for_change, c.doubtful, c.made_at
FROM claims c JOIN projects p ON p.id = c.project_id
WHERE p.site_id = @site_id AND c.server = @server
ORDER BY c.made_at, c.id;

-- name: ListLiveJobsSubmittedSince :many
SELECT DISTINCT coalesce(nullif(array_id, ''), job_id)::text AS id FROM live_jobs
WHERE site_id = @site_id AND server = @server AND submitted_at >= @since;

-- name: DeleteClaims :exec
DELETE FROM claims WHERE id = ANY(@ids::bigint[]);
