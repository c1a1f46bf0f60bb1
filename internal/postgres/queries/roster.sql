-- name: ListCurrentUserNamesOfSite :many
-- A member who has an account goes by the name that it has now, and any other by the one that they were added as.
SELECT DISTINCT m.project_id, coalesce(u.user_name, m.user_name)::text AS user_name
FROM project_members m JOIN projects p ON p.id = m.project_id
LEFT JOIN scheduler_users u ON u.person_id = m.person_id AND u.site_id = p.site_id AND u.ended_on IS NULL
WHERE p.site_id = $1 AND m.last_day IS NULL AND (m.person_id IS NULL OR u.user_name IS NOT NULL)
ORDER BY 1, 2;

-- name: ListProjectsWithFormerMembers :many
SELECT DISTINCT m.project_id FROM project_members m JOIN projects p ON p.id = m.project_id
WHERE p.site_id = $1 AND m.last_day IS NOT NULL;
