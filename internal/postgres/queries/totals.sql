-- name: SumUsage :many
SELECT
    (CASE @grouping::text
        WHEN 'day' THEN to_char(day, 'YYYY-MM-DD')
        WHEN 'month' THEN to_char(day, 'YYYY-MM')
        WHEN 'user' THEN coalesce(known_as, user_name)
        WHEN 'queue' THEN queue
        WHEN 'model' THEN model
        WHEN 'project' THEN project_code
        ELSE ''
    END)::text AS key,
    (CASE @second_grouping::text
        WHEN 'day' THEN to_char(day, 'YYYY-MM-DD')
        WHEN 'month' THEN to_char(day, 'YYYY-MM')
        WHEN 'user' THEN coalesce(known_as, user_name)
        WHEN 'queue' THEN queue
        WHEN 'model' THEN model
        WHEN 'project' THEN project_code
        ELSE ''
    END)::text AS second_key,
    unit, min(day)::date AS first_day, max(day)::date AS last_day,
    sum(runs)::bigint AS runs, sum(gpu_seconds)::numeric AS gpu_seconds, sum(amount)::numeric AS amount,
    sum(idle_amount)::numeric AS idle_amount, sum(failed_amount)::numeric AS failed_amount,
    sum(timed_out_amount)::numeric AS timed_out_amount, sum(unused_amount)::numeric AS unused_amount,
    sum(measured_gpu_seconds)::bigint AS measured_gpu_seconds, sum(idle_gpu_seconds)::bigint AS idle_gpu_seconds,
    sum(busy_gpu_seconds)::bigint AS busy_gpu_seconds
FROM daily_totals
LEFT JOIN (SELECT f.user_name AS former_name, f.days, f.known_as FROM former_user_names f WHERE f.site_id = @site_id::text) former
    ON 'user' IN (@grouping::text, @second_grouping::text) AND former_name = user_name AND days @> day
WHERE site_id = @site_id AND unit <> ''
    AND (sqlc.narg(project_code)::text IS NULL OR project_code = sqlc.narg(project_code))
    AND (sqlc.narg(user_name)::text IS NULL OR user_name = sqlc.narg(user_name))
    AND (sqlc.narg(queue)::text IS NULL OR queue = sqlc.narg(queue))
    AND (sqlc.narg(model)::text IS NULL OR model = sqlc.narg(model))
    AND day BETWEEN coalesce(@first_day::date, '-infinity') AND coalesce(@last_day::date, 'infinity')
GROUP BY 1, 2, 3
ORDER BY 1, 2, 3;
