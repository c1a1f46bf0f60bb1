-- name: ListAwardPeriodsOfSite :many
SELECT a.* FROM award_periods a JOIN projects p ON p.id = a.project_id WHERE p.site_id = $1 ORDER BY a.project_id, a.first_day;

-- name: SumGrants :many
SELECT period_id, unit,
    coalesce(sum(amount) FILTER (WHERE kind IN ('grant', 'correction')), 0)::numeric AS granted,
    bool_or(kind = 'carry_over' AND amount < 0)::boolean AS carried_over
FROM period_entries WHERE period_id = ANY(@period_ids::bigint[])
GROUP BY period_id, unit;

-- name: ListProjectsAskingRenewal :many
SELECT r.project_id::bigint FROM award_requests r
WHERE r.site_id = $1 AND r.kind = 'renewal' AND NOT EXISTS (SELECT FROM award_decisions d WHERE d.request_id = r.id);

-- name: InsertAwardPeriods :exec
INSERT INTO award_periods (project_id, first_day, last_day) SELECT unnest(@project_ids::bigint[]), @first_day::date, @last_day::date;

-- name: InsertRenewalEntries :exec
-- Each goes to its project's period that starts on the day. One that comes from no period is a grant.
INSERT INTO award_entries (kind, from_period, to_period, unit, amount, made_at, made_by, reason)
SELECT CASE e.from_period WHEN 0 THEN 'grant' ELSE 'carry_over' END, nullif(e.from_period, 0), a.id, e.unit, e.amount::numeric,
    @made_at::timestamptz, @made_by::text, @reason::text
FROM (SELECT unnest(@project_ids::bigint[]) AS project_id, unnest(@from_periods::bigint[]) AS from_period,
    unnest(@units::text[]) AS unit, unnest(@amounts::text[]) AS amount) e
JOIN award_periods a ON a.project_id = e.project_id AND a.first_day = @first_day::date;

-- name: InsertProjectEvents :exec
INSERT INTO audit_events (at, who_id, who, site_id, project_id, kind, summary, reason)
SELECT @at::timestamptz, nullif(@who_id::bigint, 0), @who::text, @site_id::text, unnest(@project_ids::bigint[]), @kind::text,
    unnest(@summaries::text[]), @reason::text;
