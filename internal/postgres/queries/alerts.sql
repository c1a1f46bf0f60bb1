-- name: LockAlertsOfSite :exec
SELECT pg_advisory_xact_lock(hashtextextended('alerts of ' || @site_id::text, 0));

-- name: ListAlertSettings :many
SELECT * FROM alert_settings WHERE project_id = ANY(@project_ids::bigint[]);

-- name: SetAlertSettings :exec
INSERT INTO alert_settings (project_id, thresholds, shortfall, expiry_days) VALUES ($1, $2, $3, $4)
ON CONFLICT (project_id) DO UPDATE SET thresholds = excluded.thresholds, shortfall = excluded.shortfall, expiry_days = excluded.expiry_days;

-- name: ListRaisedConditions :many
SELECT * FROM raised_conditions WHERE period_id = ANY(@period_ids::bigint[]);

-- name: RaiseCondition :exec
INSERT INTO raised_conditions (period_id, kind, unit, percent, awarded) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (period_id, kind, unit) DO UPDATE SET percent = excluded.percent, awarded = excluded.awarded;

-- name: ClearCondition :exec
DELETE FROM raised_conditions WHERE period_id = $1 AND kind = $2 AND unit = $3;

-- name: TakeUnannouncedRequests :many
INSERT INTO announced_requests (request_id)
SELECT r.id FROM award_requests r
WHERE NOT EXISTS (SELECT FROM announced_requests a WHERE a.request_id = r.id)
ORDER BY r.id
ON CONFLICT DO NOTHING
RETURNING request_id;

-- name: InsertAlerts :many
INSERT INTO alerts (person_id, kind, project_id, request_id, site_id, server, job_id, week, avoidable, subject, body, raised_at)
SELECT p.id, @kind, nullif(@project_id::bigint, 0), nullif(@request_id::bigint, 0), nullif(@site_id::text, ''),
    @server, @job_id, @week, @avoidable, @subject, @body, @raised_at
FROM people p WHERE p.id = ANY(@person_ids::bigint[]) AND NOT p.disabled
ON CONFLICT (site_id, week, person_id) WHERE week IS NOT NULL DO NOTHING
RETURNING id;

-- name: QueueMail :exec
-- A demo owes no mail, whatever its server's settings are.
INSERT INTO alert_outbox (alert_id, due)
SELECT id, raised_at FROM alerts WHERE id = ANY(@alert_ids::bigint[]) AND NOT EXISTS (SELECT FROM installation WHERE demo);

-- name: ListAlerts :many
SELECT * FROM alerts WHERE person_id = @person_id AND (@before::bigint = 0 OR id < @before) ORDER BY id DESC LIMIT @most::integer;

-- name: CountUnreadAlerts :one
SELECT count(*)::integer FROM alerts WHERE person_id = $1 AND read_at IS NULL;

-- name: MarkAlertsRead :exec
UPDATE alerts SET read_at = @read_at::timestamptz
WHERE person_id = @person_id AND id BETWEEN @first_id::bigint AND @last_id::bigint AND read_at IS NULL;

-- name: TakeDueMail :one
SELECT sqlc.embed(a), o.failures, p.name, p.email, p.disabled
FROM alert_outbox o JOIN alerts a ON a.id = o.alert_id JOIN people p ON p.id = a.person_id
WHERE o.due <= @now ORDER BY o.due, o.alert_id
LIMIT 1 FOR UPDATE OF o SKIP LOCKED;

-- name: PostponeMail :exec
UPDATE alert_outbox SET due = $2, failures = failures + 1 WHERE alert_id = $1;

-- name: DeleteMail :exec
DELETE FROM alert_outbox WHERE alert_id = $1;
