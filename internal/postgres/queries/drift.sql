-- name: SaveSchedulerLimits :execrows
INSERT INTO scheduler_limits AS stored (site_id, server, reported_at, failure, taken_at, limits)
VALUES (@site_id, @server, @reported_at, @failure, CASE WHEN @failure::text = '' THEN @reported_at::timestamptz END, @limits)
ON CONFLICT (site_id, server) DO UPDATE
SET reported_at = excluded.reported_at, failure = excluded.failure,
    taken_at = coalesce(excluded.taken_at, stored.taken_at), limits = coalesce(excluded.limits, stored.limits)
WHERE stored.reported_at < excluded.reported_at;

-- name: ListSchedulerLimits :many
SELECT server, reported_at, failure, coalesce(taken_at, reported_at)::timestamptz AS taken_at, limits
FROM scheduler_limits WHERE site_id = $1;

-- name: SaveSchedulerAccounts :exec
INSERT INTO scheduler_accounts (site_id, taken_at, accounts) VALUES ($1, $2, $3)
ON CONFLICT (site_id) DO UPDATE SET taken_at = excluded.taken_at, accounts = excluded.accounts;

-- name: GetSchedulerAccounts :one
SELECT taken_at, accounts FROM scheduler_accounts WHERE site_id = $1;
