-- name: ListRunsNamed :many
-- ListRunsNamed looks up each day in daily_names, and reads only the user's runs of the days that have the name.
SELECT * FROM runs WHERE id = ANY(ARRAY(
    SELECT found.id
    FROM (
        SELECT days.day FROM (SELECT unnest(@days::date[]) AS day) AS days
        WHERE @name::text = '' OR (
            SELECT bool_or(strpos(E'\n' || n.names || E'\n', E'\n' || lower(@name::text) || E'\n') > 0) FROM daily_names n
            WHERE n.site_id = @site_id::text AND n.day = days.day AND n.user_name = @user_name::text
        )
        ORDER BY days.day DESC OFFSET 0
    ) AS named, LATERAL (
        SELECT r.id, r.ended_at FROM runs r
        WHERE r.user_name = @user_name::text AND r.site_id = @site_id::text AND r.day = named.day AND r.name = @name::text
            AND (sqlc.narg(project_code)::text IS NULL OR r.project_code = sqlc.narg(project_code))
            AND (NOT @ran_out::boolean OR r.ending IN ('out_of_memory', 'timed_out') OR r.exit_status = ANY(@kill_statuses::integer[]))
        ORDER BY r.ended_at DESC, r.id DESC LIMIT @row_limit::bigint
    ) AS found
    ORDER BY named.day DESC, found.ended_at DESC, found.id DESC LIMIT @row_limit::bigint
));
