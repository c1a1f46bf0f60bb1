-- name: InsertCorrection :one
INSERT INTO corrections (site_id, kind, made_at, made_by, reason) VALUES ($1, $2, $3, $4, $5) RETURNING id;

-- name: CopyRunCorrections :copyfrom
INSERT INTO run_corrections (run_id, correction_id, old_unit, old_amount, unit, amount, job_id, project_code, user_name, day, old_prepaid, prepaid)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12);

-- name: ListCorrectionsOfRun :many
SELECT sqlc.embed(c), sqlc.embed(r), coalesce(p.revision, 0)::integer AS revision
FROM run_corrections r JOIN corrections c ON c.id = r.correction_id LEFT JOIN repricings p ON p.id = c.id
WHERE r.run_id = $1
ORDER BY c.id;

-- name: ListCorrections :many
SELECT * FROM corrections WHERE site_id = @site_id AND (@id::bigint = 0 OR id = @id) ORDER BY id DESC;

-- name: ListRunsOfCorrection :many
SELECT r.* FROM run_corrections r JOIN corrections c ON c.id = r.correction_id
WHERE c.site_id = @site_id AND r.correction_id = @correction_id AND r.run_id > @after
ORDER BY r.run_id
LIMIT @row_limit::bigint;

-- name: ListRepricings :many
SELECT p.*, c.made_at, c.made_by, c.reason FROM repricings p JOIN corrections c USING (id) WHERE p.site_id = $1 ORDER BY p.id DESC;

-- name: InsertRepricing :exec
INSERT INTO repricings (id, site_id, revision, first_day, last_day, mark, only_assumed) VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: SampleRunsOfRevisions :many
-- One run stands for all that a revision priced in one queue on one model, with GPUs or without.
SELECT min(id)::bigint AS id, count(*) AS runs, min(day)::date AS first_day, max(day)::date AS last_day
FROM runs WHERE site_id = @site_id AND revision = ANY(@revisions::integer[]) AND cause = '' AND NOT never_started
    AND day <= coalesce(@last_day::date, 'infinity')
GROUP BY revision, server, queue, model, gpus + asked_gpus > 0;

-- name: CopyLateLines :copyfrom
INSERT INTO booked_runs (site_id, booked_day, day, kind, note, run_id, project_id, project_code, user_name, unit, runs, gpu_seconds,
    amount, job_id, name, queue, model, started_at, ended_at, seconds, cards, ending)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22);

-- name: ListFormerCodes :many
SELECT f.code, f.project_id, f.taken_at, p.code AS present_code
FROM former_codes f JOIN projects p ON p.id = f.project_id
WHERE f.site_id = $1
ORDER BY f.taken_at, f.code;

-- name: AddFormerCode :exec
INSERT INTO former_codes (site_id, code, project_id) VALUES ($1, $2, $3)
ON CONFLICT (site_id, code, project_id) DO UPDATE SET taken_at = NULL;

-- name: DeleteFormerCode :exec
DELETE FROM former_codes WHERE project_id = $1 AND code = $2;

-- name: TakeFormerCode :exec
UPDATE former_codes SET taken_at = @at::timestamptz WHERE site_id = @site_id AND code = @code AND taken_at IS NULL;

-- name: SetLedgerProjectOption :exec
UPDATE ledgers SET project_option = @project_option::text WHERE site_id = @site_id;

-- name: ListRunsStillRefundedBy :many
SELECT r.run_id FROM run_corrections r JOIN corrections c ON c.id = r.correction_id
WHERE c.site_id = @site_id AND c.id = @id AND c.kind = 'refund' AND NOT EXISTS (
    SELECT FROM run_corrections later JOIN corrections undoing ON undoing.id = later.correction_id
    WHERE later.run_id = r.run_id AND undoing.id > c.id AND undoing.kind IN ('refund_undone', 'void'))
ORDER BY r.run_id;

-- name: GetClosedThrough :one
SELECT (SELECT closed_through FROM ledgers WHERE site_id = $1)::date;

-- name: ListFormerCodesOfProject :many
SELECT code FROM former_codes WHERE project_id = $1 ORDER BY code;
