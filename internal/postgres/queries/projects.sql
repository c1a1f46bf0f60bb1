-- name: LockProjectsOfSite :exec
SELECT pg_advisory_xact_lock(hashtextextended('projects of ' || @site_id::text, 0));

-- name: InsertProject :one
INSERT INTO projects (site_id, code, title) VALUES ($1, $2, $3) RETURNING id;

-- name: UpdateProject :exec
UPDATE projects SET code = $2, title = $3 WHERE id = $1;

-- name: GetProject :one
SELECT * FROM projects WHERE id = $1;

-- name: GetProjectByCode :one
SELECT * FROM projects WHERE site_id = $1 AND code = $2;

-- name: ListProjectsOfSite :many
SELECT * FROM projects WHERE site_id = $1 ORDER BY code;

-- name: SaveJob :one
INSERT INTO saved_jobs (owner_id, site_id, name, query, project_id, saved_at)
VALUES (@owner_id, @site_id, @name, @query, nullif(@project_id::bigint, 0), @saved_at)
ON CONFLICT (owner_id, site_id, name) DO UPDATE SET query = excluded.query, saved_at = excluded.saved_at,
    project_id = CASE WHEN @keep_sharing::boolean THEN saved_jobs.project_id ELSE excluded.project_id END
RETURNING id;

-- name: CountOtherSavedJobs :one
SELECT count(*) FROM saved_jobs WHERE owner_id = $1 AND site_id = $2 AND name <> $3;

-- name: DeleteSavedJob :execrows
DELETE FROM saved_jobs WHERE id = $1 AND owner_id = $2;

-- name: ListSavedJobs :many
SELECT j.id, j.owner_id, who.name AS owner, j.name, j.query, j.saved_at,
    coalesce(j.project_id, 0)::bigint AS project_id, coalesce(p.code, '')::text AS project_code
FROM saved_jobs j JOIN people who ON who.id = j.owner_id LEFT JOIN projects p ON p.id = j.project_id
WHERE j.site_id = @site_id AND (j.owner_id = @owner_id OR j.project_id = ANY(@project_ids::bigint[]))
ORDER BY lower(j.name), j.id;

-- name: KnownUserNames :many
-- KnownUserNames returns those of some names that have run a job at the site, or that an account has there.
SELECT name::text FROM unnest(@names::text[]) AS name
WHERE EXISTS (SELECT FROM daily_totals t WHERE t.site_id = @site_id AND t.user_name = name)
    OR EXISTS (SELECT FROM scheduler_users u WHERE u.site_id = @site_id AND u.user_name = name);

-- name: HasRunsWithCode :one
SELECT EXISTS (SELECT FROM daily_totals WHERE site_id = @site_id AND project_code = @code);
