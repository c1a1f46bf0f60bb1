-- name: GetFirstDayOfRuns :one
SELECT min(day)::date FROM daily_totals WHERE site_id = $1;

-- name: SetLastClosedDay :exec
UPDATE ledgers SET closed_through = @closed_through WHERE site_id = @site_id;

-- name: InsertClosing :one
INSERT INTO closings (site_id, month, closed_at, closed_by, revision, checklist) VALUES ($1, $2, $3, $4, $5, $6) RETURNING id;

-- name: ListClosedRevisions :many
SELECT (month + interval '1 month')::date AS next_month, revision FROM closings WHERE site_id = $1 AND reopened_at IS NULL ORDER BY month;

-- name: ListClosings :many
SELECT sqlc.embed(c), coalesce(s.first_number, 0)::integer AS first_number, s.count::integer AS statements
FROM closings c, LATERAL (SELECT min(number) AS first_number, count(*) FROM statements WHERE closing_id = c.id) s
WHERE c.site_id = $1 ORDER BY c.month, c.id;

-- name: BookRuns :exec
INSERT INTO booked_runs (site_id, booked_day, day, kind, note, run_id, project_id, project_code, user_name, unit, runs, gpu_seconds, amount,
    job_id, name, queue, model, started_at, ended_at, seconds, cards, ending)
SELECT r.site_id, r.day, r.day, 'run', r.note, r.id, p.id, r.project_code, r.user_name, r.unit, 1, r.gpu_seconds, r.amount,
    r.job_id, r.name, r.queue, r.model, r.started_at, r.ended_at, r.seconds, r.cards, r.ending
FROM run_lines r LEFT JOIN projects p ON p.site_id = @site_id::text AND p.code = r.project_code
WHERE r.site_id = @site_id::text AND r.day BETWEEN @first_day::date AND @last_day::date
ORDER BY r.day, r.ended_at, r.id;

-- name: BookEntries :exec
INSERT INTO booked_entries (closing_id, entry_id, period_id, booked_day)
SELECT @closing_id, unnest(@entry_ids::bigint[]), unnest(@period_ids::bigint[]), unnest(@days::date[]);

-- name: InsertClosedExport :exec
INSERT INTO closed_exports (closing_id, grouping, lines, csv, xlsx) VALUES ($1, $2, $3, $4, $5);

-- name: GetClosedExport :one
SELECT * FROM closed_exports WHERE closing_id = $1 AND grouping = $2;

-- name: ReopenClosing :exec
WITH unbooked AS (DELETE FROM booked_entries WHERE closing_id = @id)
UPDATE closings SET reopened_at = @at::timestamptz, reopened_by = @by, reopen_reason = @reason WHERE closings.id = @id;

-- name: UnbookOpenDays :exec
-- The ledger itself speaks for a day that is open.
DELETE FROM booked_runs b USING ledgers l
WHERE l.site_id = @site_id::text AND b.site_id = @site_id::text AND b.booked_day >= @first_day::date
    AND b.day > coalesce(l.closed_through, '-infinity');

-- name: RebookLateLines :exec
UPDATE booked_runs SET booked_day = @first_day WHERE site_id = @site_id AND booked_day > @first_day;

-- name: SumBookedForExport :many
-- No row crosses one of the days on which a unit's price may have changed.
SELECT coalesce(b.project_id, 0)::bigint AS project_id,
    CASE WHEN b.project_id IS NULL THEN b.project_code ELSE '' END::text AS code, b.unit::text AS unit,
    CASE WHEN @by_member::boolean THEN b.user_name ELSE '' END::text AS user_name,
    coalesce(h.person_id, 0)::bigint AS person_id, coalesce(h.name, '')::text AS person,
    sum(b.runs)::bigint AS runs, sum(b.gpu_seconds)::numeric AS gpu_seconds, sum(b.amount)::numeric AS amount,
    coalesce(sum(b.amount) FILTER (WHERE b.kind <> ''), 0)::numeric AS late, min(b.day)::date AS day
FROM booked_totals b
LEFT JOIN user_name_holders h ON @by_member::boolean AND h.site_id = @site_id::text AND h.user_name = b.user_name AND h.days @> b.day
WHERE b.site_id = @site_id::text AND b.booked_day BETWEEN @first_day::date AND @last_day::date AND b.unit <> ''
    AND (@project_id::bigint = 0 OR b.project_id = @project_id)
GROUP BY 1, 2, 3, 4, 5, 6, width_bucket(b.day, @price_days::date[])
HAVING sum(b.runs) <> 0 OR sum(b.amount) <> 0 OR sum(b.gpu_seconds) <> 0 OR sum(b.amount) FILTER (WHERE b.kind <> '') <> 0;

-- name: SumJobLines :many
SELECT coalesce(project_id, 0)::bigint AS project_id, project_code AS code, unit,
    sum(runs)::bigint AS runs, sum(amount)::numeric AS amount
FROM booked_runs WHERE site_id = @site_id AND booked_day BETWEEN @first_day::date AND @last_day::date AND unit <> ''
GROUP BY 1, 2, 3;

-- name: CountFlaggedRunsOfDays :one
SELECT count(*) FROM runs WHERE site_id = @site_id AND expected_billing IS NOT NULL AND day BETWEEN @first_day::date AND @last_day::date;

-- name: ListDaysWithRuns :many
SELECT DISTINCT day FROM daily_totals WHERE site_id = @site_id AND day BETWEEN @first_day::date AND @last_day::date ORDER BY day;

-- name: SumLateLinesAcross :many
-- The late lines that were booked in some days for earlier ones, and those of these days that were booked after them.
SELECT unit, coalesce(sum(amount) FILTER (WHERE day < @first_day::date), 0)::numeric AS from_earlier,
    coalesce(sum(amount) FILTER (WHERE day >= @first_day::date), 0)::numeric AS booked_later
FROM booked_runs
WHERE site_id = @site_id AND booked_day > day AND booked_day >= @first_day::date AND day <= @last_day::date AND unit <> ''
    AND (day < @first_day::date) <> (booked_day > @last_day::date)
GROUP BY unit;
