-- name: GetLastClosedDay :one
SELECT (SELECT closed_through FROM ledgers WHERE site_id = $1)::date AS closed_through;

-- name: ListPeriodsForStatements :many
SELECT a.* FROM award_periods a JOIN projects p ON p.id = a.project_id
WHERE p.site_id = @site_id AND (@project_id::bigint = 0 OR p.id = @project_id)
ORDER BY a.project_id, a.first_day;

-- name: ListEntriesForStatements :many
SELECT e.id, sqlc.embed(a), e.kind, e.unit, e.amount::numeric AS amount, e.made_at, e.reason, b.booked_day
FROM projects p
JOIN award_periods a ON a.project_id = p.id
JOIN period_entries e ON e.period_id = a.id
LEFT JOIN booked_entries b ON b.entry_id = e.id AND b.period_id = a.id
WHERE p.site_id = @site_id AND (@project_id::bigint = 0 OR p.id = @project_id)
ORDER BY e.id;

-- name: SumBookedForStatements :many
-- No row crosses the edge of a period. Runs are summed by user, and late lines by kind and by the month of their own days.
WITH edges AS (
    SELECT a.project_id, array_agg(edge ORDER BY edge) AS days
    FROM projects p JOIN award_periods a ON a.project_id = p.id, unnest(ARRAY[a.first_day, a.last_day + 1]) AS edge
    WHERE p.site_id = @site_id::text AND (@project_id::bigint = 0 OR p.id = @project_id)
    GROUP BY a.project_id
)
SELECT b.project_id::bigint AS project_id, b.unit::text AS unit, b.kind::text AS kind,
    CASE WHEN b.kind = '' THEN coalesce(f.known_as, b.user_name) ELSE '' END::text AS user_name,
    min(b.day)::date AS first_day, max(b.day)::date AS last_day,
    min(b.booked_day)::date AS first_booked, max(b.booked_day)::date AS last_booked,
    count(*) AS lines, sum(b.runs)::bigint AS runs, sum(b.gpu_seconds)::numeric AS gpu_seconds, sum(b.amount)::numeric AS amount
FROM booked_totals b LEFT JOIN edges ON edges.project_id = b.project_id
LEFT JOIN former_user_names f ON f.site_id = @site_id::text AND f.user_name = b.user_name AND f.days @> b.day
WHERE b.site_id = @site_id::text AND b.booked_day BETWEEN @first_day::date AND @last_day::date
    AND b.project_id IS NOT NULL AND (@project_id::bigint = 0 OR b.project_id = @project_id)
GROUP BY 1, 2, 3, 4, width_bucket(b.day, edges.days), CASE WHEN b.kind <> '' THEN date_trunc('month', b.day::timestamp) END
HAVING b.kind <> '' OR sum(b.runs) <> 0 OR sum(b.amount) <> 0
ORDER BY 1, 2, 4, 5, 3;

-- name: SumBookedBefore :many
SELECT a.id AS period_id, used.unit::text AS unit, used.amount::numeric AS amount
FROM award_periods a CROSS JOIN LATERAL (
    SELECT b.unit, sum(b.amount) AS amount FROM booked_totals b
    WHERE b.site_id = @site_id::text AND b.project_id = a.project_id AND b.unit <> ''
        AND b.day BETWEEN a.first_day AND a.last_day AND b.booked_day < @before::date
    GROUP BY b.unit
) used
WHERE a.id = ANY(@period_ids::bigint[]) AND a.first_day < @before::date
ORDER BY 1, 2;

-- name: WalkStatementLines :many
-- A closed day has its lines in booked_runs, and an open one in runs. Late lines are always in booked_runs.
SELECT * FROM ((
    SELECT b.id, b.booked_day, b.day, b.kind, b.note, b.user_name, b.unit, b.amount, b.job_id, b.name, b.queue, b.model,
        b.started_at, b.ended_at, b.seconds, b.cards, b.ending
    FROM booked_runs b
    WHERE b.project_id = @project_id::bigint AND b.day BETWEEN @first_own_day::date AND @last_own_day::date AND b.booked_day <= @last_day::date
        AND (b.booked_day, b.ended_at, b.id) > (@after_day::date, @after_end::timestamptz, @after_id::bigint)
    ORDER BY b.booked_day, b.ended_at, b.id LIMIT @row_limit::integer
) UNION ALL (
    SELECT r.id, r.day, r.day, 'run', r.note, r.user_name, r.unit, r.amount, r.job_id, r.name, r.queue, r.model,
        r.started_at, r.ended_at, r.seconds, r.cards, r.ending
    FROM run_lines r
    WHERE r.site_id = @site_id::text AND r.project_code = (SELECT p.code FROM projects p WHERE p.id = @project_id::bigint)
        AND r.day BETWEEN @first_own_day::date AND least(@last_own_day::date, @last_day::date)
        AND r.day > coalesce((SELECT l.closed_through FROM ledgers l WHERE l.site_id = @site_id::text), '-infinity')
        AND (r.day, r.ended_at, r.id) > (@after_day::date, @after_end::timestamptz, @after_id::bigint)
    ORDER BY r.day, r.ended_at, r.id LIMIT @row_limit::integer
)) AS lines
ORDER BY booked_day, ended_at, id LIMIT @row_limit::integer;

-- name: InsertStatements :exec
INSERT INTO statements (site_id, closing_id, number, project_id, document)
SELECT @site_id, @closing_id, unnest(@numbers::integer[]), unnest(@project_ids::bigint[]), unnest(@documents::jsonb[]);

-- name: GetLastStatementNumber :one
SELECT coalesce(max(number), 0)::integer FROM statements WHERE site_id = $1;

-- name: ListStatements :many
SELECT s.number, s.project_id, (s.document -> 'project' ->> 'code')::text AS code, (s.document -> 'totals')::jsonb AS totals, sqlc.embed(c)
FROM statements s JOIN closings c ON c.id = s.closing_id
WHERE s.site_id = @site_id AND (@project_id::bigint = 0 OR s.project_id = @project_id)
    AND (sqlc.narg(month)::date IS NULL OR c.month = sqlc.narg(month))
    AND (@number::bigint = 0 OR s.number = @number)
ORDER BY s.number;

-- name: GetStatementDocument :one
SELECT document FROM statements WHERE site_id = $1 AND number = $2;
