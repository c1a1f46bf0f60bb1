-- name: ListLiveJobsOfUsers :many
-- ListLiveJobsOfUsers gives each listed job or task with what the ledger has of it, by the rules of SumCommitted.
SELECT j.shown, j.array_id,
    coalesce(since.ended, false)::boolean AS ended, coalesce(since.requeued, false)::boolean AS requeued,
    coalesce(extract(epoch FROM since.resized_at - j.started_at), 0)::bigint AS seconds_before_resize,
    (SELECT count(DISTINCT r.job_id) FROM runs r
        WHERE j.task_prefix <> '' AND r.job_id > j.task_prefix AND r.job_id < j.task_prefix || '~' AND r.job_id <> j.job_id
          AND r.server = j.server AND r.site_id = j.site_id AND r.started_at >= date_trunc('second', s.taken_at) AND r.ending <> 'requeued'
          AND NOT EXISTS (SELECT FROM live_jobs own
            WHERE own.site_id = j.site_id AND own.array_id = j.array_id AND own.server = j.server AND own.job_id = r.job_id)
    ) AS ended_tasks,
    EXISTS (SELECT FROM held_blocks b
        WHERE b.site_id = j.site_id AND b.project_code = j.project_code AND b.model = j.model AND j.unit IN (b.unit, '')
          AND b.starts_at <= coalesce(j.started_at, b.starts_at) AND coalesce(j.started_at, s.taken_at) < b.ends_at
    ) AS in_block
FROM live_jobs j
JOIN snapshots s USING (site_id, server)
CROSS JOIN LATERAL (
    SELECT bool_or(r.ending NOT IN ('requeued', 'resized')) AS ended, bool_or(r.ending = 'requeued') AS requeued,
        max(r.ended_at) FILTER (WHERE r.ending = 'resized') AS resized_at
    FROM runs r
    WHERE r.job_id = j.job_id AND r.server = j.server AND r.site_id = j.site_id
      AND (r.ended_at > j.started_at OR r.started_at >= coalesce(j.started_at, date_trunc('second', s.taken_at))
        AND (r.ended_at > s.taken_at OR r.ending NOT IN ('requeued', 'resized', 'preempted', 'node_failure')))
) since
WHERE j.site_id = @site_id AND j.server = ANY(@servers::text[]) AND j.user_name = ANY(@user_names::text[]) AND NOT j.sums_array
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
