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

-- name: ListRolesOfPerson :many
SELECT sqlc.embed(p), m.role FROM project_members m JOIN projects p ON p.id = m.project_id
WHERE m.last_day IS NULL AND m.person_id = @person_id::bigint
UNION ALL
SELECT sqlc.embed(p), m.role FROM scheduler_users u
JOIN project_members m ON m.user_name = u.user_name AND m.last_day IS NULL
JOIN projects p ON p.id = m.project_id AND p.site_id = u.site_id
WHERE u.person_id = @person_id::bigint;

-- name: ListProjectMembers :many
SELECT m.id, m.role, m.first_day, m.last_day, coalesce(m.user_name, own.user_name, '')::text AS user_name,
    coalesce(who.id, 0)::bigint AS person_id, coalesce(who.name, '')::text AS name
FROM project_members m
JOIN projects p ON p.id = m.project_id
LEFT JOIN scheduler_users own ON own.site_id = p.site_id AND own.person_id = m.person_id
LEFT JOIN scheduler_users holder ON holder.site_id = p.site_id AND holder.user_name = m.user_name
LEFT JOIN people who ON who.id = coalesce(m.person_id, holder.person_id)
WHERE m.project_id = $1
ORDER BY array_position(ARRAY['pi', 'manager', 'member'], m.role), 5, m.id;

-- name: InsertProjectMember :exec
INSERT INTO project_members (project_id, user_name, person_id, role, first_day, last_day)
VALUES (@project_id, nullif(@user_name::text, ''), nullif(@person_id::bigint, 0), @role, @first_day, @last_day);

-- name: UpdateProjectMember :exec
UPDATE project_members SET role = $2, first_day = $3, last_day = $4 WHERE id = $1;

-- name: SetSpendingCap :exec
INSERT INTO spending_caps (project_id, user_name, unit, amount) VALUES ($1, $2, $3, $4)
ON CONFLICT (project_id, user_name, unit) DO UPDATE SET amount = excluded.amount;

-- name: DeleteSpendingCap :execrows
DELETE FROM spending_caps WHERE project_id = $1 AND user_name = $2 AND unit = $3;

-- name: ListSpendingCaps :many
SELECT c.user_name, c.unit, c.amount, coalesce((
    SELECT sum(t.amount) FROM award_periods a JOIN daily_totals t ON t.day BETWEEN a.first_day AND @day::date
    WHERE a.project_id = p.id AND @day::date BETWEEN a.first_day AND a.last_day
        AND t.site_id = p.site_id COLLATE "C" AND t.project_code = p.code AND t.user_name = c.user_name AND t.unit = c.unit
), 0)::numeric AS spent
FROM spending_caps c JOIN projects p ON p.id = c.project_id
WHERE c.project_id = @project_id
ORDER BY c.user_name, c.unit;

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
