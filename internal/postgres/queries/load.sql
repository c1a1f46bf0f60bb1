-- name: ListUserNamesWithCapitals :many
-- The names in a site's runs and accounts that Slurm's associations would spell otherwise, unless that spelling is in use too.
WITH known AS (
    SELECT t.user_name FROM daily_totals t WHERE t.site_id = @site_id::text
    UNION SELECT u.user_name FROM scheduler_users u WHERE u.site_id = @site_id::text AND u.ended_on IS NULL
)
SELECT min(user_name)::text FROM known GROUP BY lower(user_name) HAVING count(*) = 1 AND min(user_name) <> lower(user_name);
