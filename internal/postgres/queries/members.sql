-- name: ListRolesOfPerson :many
SELECT sqlc.embed(p), m.role FROM project_members m JOIN projects p ON p.id = m.project_id
WHERE m.last_day IS NULL AND m.person_id = @person_id::bigint;

-- name: ListRolesOfUserName :many
SELECT sqlc.embed(p), m.role FROM project_members m JOIN projects p ON p.id = m.project_id
WHERE m.last_day IS NULL AND p.site_id = @site_id AND (m.person_id = @person_id::bigint OR m.person_id IS NULL AND m.user_name = @user_name::text);

-- name: ListProjectMembers :many
SELECT m.id, m.role, m.first_day, m.last_day, coalesce(m.user_name, '')::text AS added_as,
    coalesce(who.id, 0)::bigint AS person_id, coalesce(who.name, '')::text AS name, who.held_names
FROM project_members m LEFT JOIN person_details who ON who.id = m.person_id
WHERE m.project_id = $1
ORDER BY m.id;

-- name: InsertProjectMember :exec
INSERT INTO project_members (project_id, user_name, person_id, role, first_day, last_day)
VALUES (@project_id, nullif(@user_name::text, ''), nullif(@person_id::bigint, 0), @role, @first_day, @last_day);

-- name: UpdateProjectMember :exec
UPDATE project_members SET role = $2, first_day = $3, last_day = $4 WHERE id = $1;

-- name: InsertSpendingCap :exec
INSERT INTO spending_caps (project_id, user_name, person_id, unit, amount)
VALUES (@project_id, nullif(@user_name::text, ''), nullif(@person_id::bigint, 0), @unit, @amount);

-- name: DeleteSpendingCap :execrows
DELETE FROM spending_caps
WHERE project_id = @project_id AND unit = @unit AND (person_id = @person_id::bigint OR person_id IS NULL AND user_name = @user_name::text);

-- name: ListSpendingCaps :many
WITH caps AS (
    SELECT c.person_id, c.unit, min(c.amount) AS amount, CASE WHEN c.person_id IS NULL THEN c.user_name ELSE (
        SELECT min(h.known_as) FROM user_name_holders h WHERE h.person_id = c.person_id AND h.site_id = @site_id::text
    ) END AS known_as
    FROM spending_caps c WHERE c.project_id = @project_id GROUP BY 1, 2, 4
), spent AS (
    SELECT coalesce(f.known_as, t.user_name) AS known_as, t.unit, sum(t.amount) AS amount
    FROM award_periods a JOIN projects p ON p.id = a.project_id
    JOIN daily_totals t ON t.site_id = p.site_id COLLATE "C" AND t.project_code = p.code AND t.day BETWEEN a.first_day AND @day::date
    LEFT JOIN former_user_names f ON f.site_id = @site_id::text AND f.user_name = t.user_name AND f.days @> t.day
    WHERE a.project_id = @project_id AND @day::date BETWEEN a.first_day AND a.last_day AND EXISTS (SELECT FROM caps)
    GROUP BY 1, 2
)
SELECT caps.known_as::text AS known_as, caps.unit, caps.amount::numeric AS amount, coalesce(spent.amount, 0)::numeric AS spent
FROM caps LEFT JOIN spent ON spent.known_as = caps.known_as AND spent.unit = caps.unit
WHERE caps.known_as IS NOT NULL
ORDER BY 1, 2;
