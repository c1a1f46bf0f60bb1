-- name: InsertAwardPeriod :one
INSERT INTO award_periods (project_id, first_day, last_day) VALUES ($1, $2, $3) RETURNING id;

-- name: UpdateAwardPeriod :exec
UPDATE award_periods SET first_day = $2, last_day = $3 WHERE id = $1;

-- name: DeleteAwardPeriod :exec
DELETE FROM award_periods WHERE id = $1;

-- name: ListAwardPeriods :many
SELECT * FROM award_periods WHERE project_id = $1 ORDER BY first_day;

-- name: ListAwardPeriodsOnDays :many
-- The two arrays pair each project with a day.
SELECT a.* FROM award_periods a
JOIN (SELECT unnest(@project_ids::bigint[]) AS id, unnest(@days::date[]) AS day) asked
    ON asked.id = a.project_id AND asked.day BETWEEN a.first_day AND a.last_day;

-- name: SumAwardPeriods :many
-- The two arrays pair each period with the last day whose runs count.
WITH asked AS (SELECT unnest(@period_ids::bigint[]) AS id, unnest(@days::date[]) AS day)
SELECT period_id::bigint, unit::text, sum(awarded)::numeric AS awarded, sum(spent)::numeric AS spent FROM (
    SELECT e.period_id, e.unit, CASE WHEN e.kind = 'prepaid' THEN 0 ELSE e.amount END AS awarded,
        CASE WHEN e.kind = 'prepaid' THEN -e.amount ELSE 0 END AS spent
    FROM period_entries e WHERE e.period_id = ANY(@period_ids::bigint[])
    UNION ALL
    SELECT a.id, used.unit, 0, used.amount FROM asked
    JOIN award_periods a ON a.id = asked.id
    JOIN projects p ON p.id = a.project_id
    CROSS JOIN LATERAL (
        SELECT t.unit, sum(t.amount) AS amount FROM daily_totals t
        WHERE t.site_id = p.site_id COLLATE "C" AND t.project_code = p.code AND t.day BETWEEN a.first_day AND asked.day AND t.unit <> ''
        GROUP BY t.unit
    ) used
) parts
GROUP BY 1, 2 ORDER BY 1, 2;

-- name: SumUnfundedRuns :many
SELECT t.unit, sum(t.amount)::numeric AS amount FROM daily_totals t
WHERE t.site_id = @site_id AND t.project_code = @code AND t.unit <> ''
    AND NOT EXISTS (SELECT FROM award_periods a WHERE a.project_id = @project_id AND t.day BETWEEN a.first_day AND a.last_day)
GROUP BY t.unit ORDER BY t.unit;

-- name: GetProjectPace :one
SELECT
    coalesce((SELECT sum(t.amount) FROM daily_totals t
        WHERE t.site_id = @site_id AND t.project_code = @code AND t.unit = @unit AND t.day BETWEEN @first_day::date AND @last_day::date
    ), 0)::numeric AS spent,
    least(
        (SELECT min(t.day) FROM daily_totals t WHERE t.site_id = @site_id AND t.project_code = @code),
        (SELECT min(a.first_day) FROM award_periods a WHERE a.project_id = @project_id)
    )::date AS began;

-- name: InsertAwardEntry :exec
INSERT INTO award_entries (kind, from_period, to_period, unit, amount, made_at, made_by, reason, once)
VALUES (@kind, nullif(@from_period::bigint, 0), nullif(@to_period::bigint, 0), @unit, @amount, @made_at, @made_by, @reason, @once);

-- name: AwardEntryWasMade :one
SELECT EXISTS (SELECT FROM award_entries WHERE once = $1);

-- name: ListAwardEntries :many
SELECT e.id, sqlc.embed(a), e.kind, e.unit, e.amount::numeric AS amount, e.made_at, e.made_by, e.reason, coalesce(other.code, '')::text AS other_code
FROM award_periods a JOIN period_entries e ON e.period_id = a.id
LEFT JOIN award_periods far ON far.id = e.other_period
LEFT JOIN projects other ON other.id = far.project_id AND other.id <> a.project_id
WHERE a.project_id = $1
ORDER BY e.id DESC, e.amount DESC;

-- name: InsertAwardRequest :one
INSERT INTO award_requests (site_id, kind, project_id, code, title, first_day, last_day, amounts, worksheet, justification, made_by, made_at, once)
VALUES (@site_id, @kind, nullif(@project_id::bigint, 0), @code, @title, @first_day, @last_day, @amounts, @worksheet, @justification,
    @made_by, @made_at, @once)
RETURNING id;

-- name: FindAwardRequestSent :one
SELECT id FROM award_requests WHERE once = $1;

-- name: ListAwardRequests :many
-- Those that wait come first, the oldest of them first, and then the latest decisions.
SELECT sqlc.embed(r), who.name AS requester, coalesce(p.id, 0)::bigint AS project_id,
    coalesce(p.code, r.code)::text AS code, coalesce(p.title, r.title)::text AS title,
    d.outcome, d.first_day, d.last_day, d.amounts, d.made_by, d.made_at, d.reason
FROM award_requests r
JOIN people who ON who.id = r.made_by
LEFT JOIN award_decisions d ON d.request_id = r.id
LEFT JOIN projects p ON p.id = coalesce(r.project_id, d.project_id)
WHERE (@id::bigint = 0 OR r.id = @id)
    AND (@site_id::text = '' OR r.site_id = @site_id)
    AND (@project_id::bigint = 0 OR p.id = @project_id)
    AND (@made_by::bigint = 0 OR r.made_by = @made_by)
    AND NOT (@only_waiting::boolean AND d.request_id IS NOT NULL)
ORDER BY d.made_at DESC NULLS FIRST, r.id
LIMIT @most::integer;

-- name: InsertAwardDecision :exec
INSERT INTO award_decisions (request_id, outcome, project_id, first_day, last_day, amounts, made_by, made_at, reason)
VALUES (@request_id, @outcome, nullif(@project_id::bigint, 0), @first_day, @last_day, @amounts, @made_by, @made_at, @reason);

-- name: AddUnannouncedDecision :exec
INSERT INTO unannounced_decisions (request_id) VALUES ($1);

-- name: TakeUnannouncedDecision :one
DELETE FROM unannounced_decisions
WHERE request_id = (SELECT request_id FROM unannounced_decisions ORDER BY request_id LIMIT 1 FOR UPDATE SKIP LOCKED)
RETURNING request_id;
