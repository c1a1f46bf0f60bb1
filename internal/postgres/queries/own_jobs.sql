-- name: ListLiveJobsOfUsers :many
SELECT j.shown, j.array_id, j.ended, j.requeued, j.seconds_before_resize, j.ended_tasks, j.in_block FROM live_job_progress j
WHERE j.site_id = @site_id AND j.server = ANY(@servers::text[]) AND j.user_name = ANY(@user_names::text[])
  AND (@project_code::text = '' OR j.project_code = @project_code)
  AND (@name_like::text = '' OR j.name LIKE @name_like)
ORDER BY j.job_id, j.server;

-- name: TallyRuns :many
-- TallyRuns reads the runs themselves, since the daily totals know no names.
SELECT (CASE WHEN @by_name::boolean THEN name ELSE '' END COLLATE "C")::text AS job_name, unit, count(*) AS runs,
    sum(drawn(runs))::numeric AS drawn, sum(refunded)::numeric AS refunded,
    coalesce(sum(amount - refunded) FILTER (WHERE prepaid), 0)::numeric AS prepaid
FROM runs
WHERE site_id = @site_id
    AND (sqlc.narg(project_code)::text IS NULL OR project_code = sqlc.narg(project_code))
    AND (sqlc.narg(user_name)::text IS NULL OR user_name = sqlc.narg(user_name))
    AND (sqlc.narg(queue)::text IS NULL OR queue = sqlc.narg(queue))
    AND (sqlc.narg(model)::text IS NULL OR model = sqlc.narg(model))
    AND day BETWEEN coalesce(@first_day::date, '-infinity') AND coalesce(@last_day::date, 'infinity')
    AND (@name_like::text = '' OR name LIKE @name_like)
    AND (sqlc.narg(after_name)::text IS NULL
        OR (CASE WHEN @by_name::boolean THEN name ELSE '' END COLLATE "C", unit) > (sqlc.narg(after_name), @after_unit::text))
GROUP BY 1, 2
ORDER BY 1, 2
LIMIT @row_limit::bigint;
