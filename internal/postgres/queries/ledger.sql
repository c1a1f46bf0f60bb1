-- name: SumProjectCodes :many
SELECT project_code, coalesce(known_as, user_name)::text AS user_name, unit, min(day)::date AS first_day, max(day)::date AS last_day,
    sum(runs)::bigint AS runs, sum(amount)::numeric AS amount
FROM daily_totals
LEFT JOIN (SELECT f.user_name AS former_name, f.days, f.known_as FROM former_user_names f WHERE f.site_id = @site_id::text) former
    ON former_name = user_name AND days @> day
WHERE site_id = @site_id::text
GROUP BY 1, 2, 3
ORDER BY 1, 2, 3;

-- name: ListRuns :many
SELECT * FROM runs
WHERE site_id = @site_id
    AND (sqlc.narg(project_code)::text IS NULL OR project_code = sqlc.narg(project_code))
    AND (sqlc.narg(user_name)::text IS NULL OR user_name = sqlc.narg(user_name))
    AND (sqlc.narg(queue)::text IS NULL OR queue = sqlc.narg(queue))
    AND (sqlc.narg(model)::text IS NULL OR model = sqlc.narg(model))
    AND day BETWEEN coalesce(@first_day::date, '-infinity') AND coalesce(@last_day::date, 'infinity')
    -- The id of a task goes on with [, _ or +. Ranges find those in the index.
    AND (sqlc.narg(job_id)::text IS NULL OR job_id = sqlc.narg(job_id) OR @with_tasks::boolean AND (
        job_id > sqlc.narg(job_id) || '[' AND job_id < sqlc.narg(job_id) || '`'
        OR job_id > sqlc.narg(job_id) || '+' AND job_id < sqlc.narg(job_id) || ','))
    AND (sqlc.narg(other_servers)::text[] IS NULL OR server <> ALL(sqlc.narg(other_servers)::text[]))
    AND (@name_part::text = '' OR user_name = ANY(@user_names::text[]) AND strpos(lower(name), lower(@name_part)) > 0)
    AND (@name_like::text = '' OR name LIKE @name_like)
    AND (sqlc.narg(ending)::text IS NULL OR ending = sqlc.narg(ending))
    AND (sqlc.narg(cause)::text IS NULL OR cause = sqlc.narg(cause))
    AND (NOT @unpriced::boolean OR cause <> '')
    AND (NOT @flagged::boolean OR expected_billing IS NOT NULL)
    AND (@import::integer = 0 OR import = @import)
    AND (NOT @refunded::boolean OR refunded > 0)
    AND (NOT @sat_idle::boolean OR idle_gpu_seconds > 0)
    AND (@avoidable::text = '' OR NOT prepaid AND NOT refunded_whole)
    AND CASE @avoidable::text
        WHEN 'idle_gpus' THEN idle_amount > 0 AND ending NOT IN ('failed', 'out_of_memory', 'timed_out')
        WHEN 'unused_gpus' THEN unused_amount > 0 AND ending NOT IN ('failed', 'out_of_memory', 'timed_out')
        WHEN 'failed' THEN cause = '' AND ending IN ('failed', 'out_of_memory')
        WHEN 'timed_out' THEN cause = '' AND ending = 'timed_out'
        ELSE @avoidable::text = ''
    END
    AND (@before_id::bigint = 0 OR (day, ended_at, id) < (@before_day::date, @before_end::timestamptz, @before_id::bigint))
ORDER BY day DESC, ended_at DESC, id DESC
LIMIT @row_limit::bigint;

-- name: WalkRuns :many
SELECT * FROM runs
WHERE site_id = @site_id
    AND (sqlc.narg(project_code)::text IS NULL OR project_code = sqlc.narg(project_code))
    AND (sqlc.narg(user_name)::text IS NULL OR user_name = sqlc.narg(user_name))
    AND (sqlc.narg(queue)::text IS NULL OR queue = sqlc.narg(queue))
    AND (sqlc.narg(model)::text IS NULL OR model = sqlc.narg(model))
    AND day BETWEEN coalesce(@first_day::date, '-infinity') AND coalesce(@last_day::date, 'infinity')
    AND (@after_id::bigint = 0 OR (day, ended_at, id) > (@after_day::date, @after_end::timestamptz, @after_id::bigint))
ORDER BY day, ended_at, id
LIMIT @row_limit::bigint;

-- name: GetRun :one
SELECT * FROM runs WHERE id = $1;

-- name: CountUnpricedRuns :many
SELECT cause, reason, count(*) AS runs, min(day)::date AS first_day, max(day)::date AS last_day
FROM runs
WHERE site_id = @site_id AND cause <> ''
    AND (sqlc.narg(project_code)::text IS NULL OR project_code = sqlc.narg(project_code))
    AND (sqlc.narg(user_name)::text IS NULL OR user_name = sqlc.narg(user_name))
    AND (sqlc.narg(queue)::text IS NULL OR queue = sqlc.narg(queue))
    AND (sqlc.narg(model)::text IS NULL OR model = sqlc.narg(model))
    AND day BETWEEN coalesce(@first_day::date, '-infinity') AND coalesce(@last_day::date, 'infinity')
GROUP BY 1, 2
ORDER BY 3 DESC, 1, 2;

-- name: CountFlaggedRuns :one
SELECT count(*) FROM runs WHERE site_id = $1 AND expected_billing IS NOT NULL;

-- name: GetLedgerFreshness :one
SELECT imported_at,
    (SELECT ended_at FROM runs r WHERE r.site_id = l.site_id ORDER BY day DESC, ended_at DESC LIMIT 1)::timestamptz AS latest_end
FROM ledgers l
WHERE l.site_id = $1 AND EXISTS (SELECT FROM daily_totals t WHERE t.site_id = l.site_id);

-- name: LockLedger :one
-- It makes the row if there is none, so that it also holds up a site's first import.
INSERT INTO ledgers (site_id, imported_at) VALUES (@site_id, CASE WHEN @importing::boolean THEN now() ELSE 'epoch' END)
ON CONFLICT (site_id) DO UPDATE SET imported_at = greatest(ledgers.imported_at, excluded.imported_at)
RETURNING closed_through, project_option;

-- name: RaiseLedgerVersion :exec
UPDATE ledgers SET version = version + 1 WHERE site_id = $1;

-- name: GetLedgerVersion :one
SELECT coalesce((SELECT version FROM ledgers WHERE site_id = $1), 0)::bigint;

-- name: ListRunsToPrice :many
SELECT * FROM runs WHERE site_id = @site_id AND cause <> '' AND revision < @revision LIMIT @row_limit::bigint;

-- name: CopyRuns :copyfrom
INSERT INTO runs (
    site_id, server, job_id, started_at, ended_at, day, project_code, user_name, queue, qos, reservation, name,
    account, group_name, pbs_project, submitted_at, hour_in_doubt, never_started, seconds, seconds_recorded, ending,
    exit_status, walltime_seconds, asked_nodes, asked_cpus, asked_gpus, asked_memory, asked_gpu_types, nodes, cpus,
    gpus, memory, gpu_types, pbs_select, pbs_place, exec_vnode, slurm_constraint, node_list, billing, revision,
    model, held_gpus, unit, amount, idle_amount, cause, reason, expected_billing, pbs_job_wide, options, options_whole,
    asked_shares, shares, held_cards, id, prepaid, import, repriced, refunded, refunded_whole,
    exec_host, run_count, clock_offset, used, phases, phased_gpu_seconds,
    unused_amount, measured_gpu_seconds, idle_gpu_seconds, busy_gpu_seconds
) VALUES (
    $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24,
    $25, $26, $27, $28, $29, $30, $31, $32, $33, $34, $35, $36, $37, $38, $39, $40, $41, $42, $43, $44, $45, $46,
    $47, $48, $49, $50, $51, $52, $53, $54, $55, $56, $57, $58, $59, $60, $61, $62, $63, $64, $65, $66, $67, $68, $69, $70
);

-- name: NextRunIDs :one
SELECT ARRAY(SELECT nextval('runs_id_seq') FROM generate_series(1, @count::integer))::bigint[];

-- name: DeleteRuns :exec
DELETE FROM runs WHERE id = ANY(@ids::bigint[]);

-- name: AddToDailyTotals :exec
INSERT INTO daily_totals AS t (site_id, project_code, day, user_name, queue, model, unit, runs, gpu_seconds, amount,
    idle_amount, failed_amount, timed_out_amount, unused_amount, measured_gpu_seconds, idle_gpu_seconds, busy_gpu_seconds)
SELECT @site_id, unnest(@project_codes::text[]), unnest(@days::date[]), unnest(@user_names::text[]), unnest(@queues::text[]),
    unnest(@models::text[]), unnest(@units::text[]), unnest(@runs::bigint[]), unnest(@gpu_seconds::text[])::numeric,
    unnest(@amounts::text[])::numeric, unnest(@idle_amounts::text[])::numeric, unnest(@failed_amounts::text[])::numeric,
    unnest(@timed_out_amounts::text[])::numeric, unnest(@unused_amounts::text[])::numeric, unnest(@measured_gpu_seconds::bigint[]),
    unnest(@idle_gpu_seconds::bigint[]), unnest(@busy_gpu_seconds::bigint[])
ON CONFLICT (site_id, project_code, day, user_name, queue, model, unit) DO UPDATE SET
    runs = t.runs + excluded.runs, gpu_seconds = t.gpu_seconds + excluded.gpu_seconds, amount = t.amount + excluded.amount,
    idle_amount = t.idle_amount + excluded.idle_amount, failed_amount = t.failed_amount + excluded.failed_amount,
    timed_out_amount = t.timed_out_amount + excluded.timed_out_amount, unused_amount = t.unused_amount + excluded.unused_amount,
    measured_gpu_seconds = t.measured_gpu_seconds + excluded.measured_gpu_seconds,
    idle_gpu_seconds = t.idle_gpu_seconds + excluded.idle_gpu_seconds, busy_gpu_seconds = t.busy_gpu_seconds + excluded.busy_gpu_seconds;

-- name: DeleteEmptyDailyTotals :exec
DELETE FROM daily_totals WHERE site_id = @site_id AND day = ANY (@days::date[]) AND runs = 0;

-- name: CountLedger :one
SELECT (SELECT count(*) FROM runs) AS runs, (SELECT count(*) FROM daily_totals) AS totals;

-- name: ListWrongDailyTotals :many
-- Each total appears twice, as kept and as recomputed, and the two must be the same.
WITH both_sides AS (
    SELECT true AS kept, site_id, project_code, day, user_name, queue, model, unit, runs, gpu_seconds, amount,
        idle_amount, failed_amount, timed_out_amount, unused_amount, measured_gpu_seconds, idle_gpu_seconds, busy_gpu_seconds
    FROM daily_totals
    UNION ALL
    SELECT false, site_id, project_code, day, user_name, queue, model, unit, count(*),
        coalesce(sum(coalesce(phased_gpu_seconds, coalesce(held_cards, held_gpus) * seconds)), 0), sum(drawn(runs)),
        coalesce(sum(least(idle_amount, drawn(runs))) FILTER (WHERE ending NOT IN ('failed', 'out_of_memory', 'timed_out')), 0),
        coalesce(sum(drawn(runs)) FILTER (WHERE ending IN ('failed', 'out_of_memory')), 0),
        coalesce(sum(drawn(runs)) FILTER (WHERE ending = 'timed_out'), 0),
        coalesce(sum(least(unused_amount, greatest(0, drawn(runs) - idle_amount))) FILTER (WHERE ending NOT IN ('failed', 'out_of_memory', 'timed_out')), 0),
        sum(measured_gpu_seconds)::bigint, sum(idle_gpu_seconds)::bigint, sum(busy_gpu_seconds)::bigint
    FROM runs
    GROUP BY site_id, project_code, day, user_name, queue, model, unit
)
SELECT bool_or(kept)::boolean AS kept, site_id, project_code, day, user_name, queue, model, unit, runs, gpu_seconds,
    amount, idle_amount, failed_amount, timed_out_amount, unused_amount, measured_gpu_seconds, idle_gpu_seconds, busy_gpu_seconds
FROM both_sides
GROUP BY site_id, project_code, day, user_name, queue, model, unit, runs, gpu_seconds, amount, idle_amount, failed_amount, timed_out_amount,
    unused_amount, measured_gpu_seconds, idle_gpu_seconds, busy_gpu_seconds
HAVING count(*) = 1
ORDER BY site_id, project_code, day, user_name, queue, model, unit, 1 DESC;

-- name: AddToDailyNames :exec
INSERT INTO daily_names AS had (site_id, day, user_name, project_code, names)
SELECT @site_id, day, user_name, project_code, string_agg(lower(name), E'\n' ORDER BY name COLLATE "C")
FROM (SELECT unnest(@days::date[]) AS day, unnest(@user_names::text[]) AS user_name,
    unnest(@project_codes::text[]) AS project_code, unnest(@names::text[]) AS name) AS named
WHERE name <> ''
GROUP BY day, user_name, project_code
ON CONFLICT (site_id, day, user_name, project_code) DO UPDATE SET names = had.names || E'\n' || excluded.names
WHERE strpos(had.names, excluded.names) = 0;

-- name: ListDaysWithName :many
SELECT day, array_agg(user_name)::text[] AS user_names FROM daily_names
WHERE site_id = @site_id AND day BETWEEN coalesce(@first_day::date, '-infinity') AND coalesce(@last_day::date, 'infinity')
    AND (sqlc.narg(project_code)::text IS NULL OR project_code = sqlc.narg(project_code))
    AND (sqlc.narg(user_name)::text IS NULL OR user_name = sqlc.narg(user_name))
    AND strpos(names, lower(@part::text)) > 0
GROUP BY day
ORDER BY day DESC;
