-- name: InsertImport :one
INSERT INTO imports (site_id, number, began_at, made_by, server)
SELECT @site_id, coalesce(max(number), 0) + 1, @began_at, @made_by, @server FROM imports WHERE site_id = @site_id
RETURNING *;

-- name: GetImport :one
SELECT * FROM imports WHERE site_id = $1 AND number = $2;

-- name: FindCollectorImport :one
SELECT * FROM imports WHERE site_id = @site_id AND server = @server AND began_at >= @since AND voided_by IS NULL
ORDER BY number DESC LIMIT 1;

-- name: UpdateImport :exec
UPDATE imports SET files = $3, digests = $4, report = $5 WHERE site_id = $1 AND number = $2;

-- name: ListImports :many
SELECT sqlc.embed(i), c.made_at AS voided_at, c.made_by AS voided_by, c.reason
FROM imports i LEFT JOIN corrections c ON c.id = i.voided_by
WHERE i.site_id = @site_id AND (@number::integer = 0 OR i.number = @number)
ORDER BY i.number DESC;

-- name: CopyReportedRuns :copyfrom
INSERT INTO reported_runs (site_id, import, first_run, last_run) VALUES ($1, $2, $3, $4);

-- name: ListReportsOfOthers :many
-- The same files sent again are no second witness.
SELECT s.import, s.first_run, s.last_run
FROM reported_runs s JOIN imports i ON (i.site_id, i.number) = (s.site_id, s.import)
WHERE s.site_id = @site_id AND s.last_run >= @first_run AND s.first_run <= @last_run AND s.import <> @import
    AND NOT (i.digests <> '{}' AND i.digests <@ @digests::text[])
ORDER BY s.import;

-- name: CopyRunRecords :copyfrom
INSERT INTO run_records (site_id, run_id, import, facts) VALUES ($1, $2, $3, $4);

-- name: ListRunRecords :many
SELECT * FROM run_records WHERE run_id = ANY(@run_ids::bigint[]) ORDER BY id;

-- name: PassRunRecords :exec
UPDATE run_records k SET import = heir.import
FROM (SELECT unnest(@ids::bigint[]) AS id, unnest(@imports::integer[]) AS import) heir
WHERE k.id = heir.id;

-- name: VoidImport :exec
WITH records AS (DELETE FROM run_records k WHERE k.site_id = @site_id AND k.import = @number),
    reports AS (DELETE FROM reported_runs r WHERE r.site_id = @site_id AND r.import = @number),
    events AS (DELETE FROM run_events e WHERE e.site_id = @site_id AND e.import = @number),
    held AS (DELETE FROM held_runs h WHERE h.site_id = @site_id AND h.import = @number)
UPDATE imports i SET voided_by = @correction::bigint WHERE i.site_id = @site_id AND i.number = @number;

-- name: ListRunsOfImport :many
SELECT r.id FROM runs r WHERE r.site_id = @site_id AND r.import = @import
UNION
SELECT k.run_id FROM run_records k WHERE k.site_id = @site_id AND k.import = @import
UNION
SELECT r.id FROM run_events e JOIN runs r ON r.job_id = e.job_id AND r.site_id = e.site_id
WHERE e.site_id = @site_id AND e.import = @import AND r.phases IS NOT NULL
ORDER BY 1;

-- name: AddHeldRuns :exec
INSERT INTO held_runs (site_id, import, cause, server, job_id, started_at, ended_at, facts)
SELECT @site_id, @import, unnest(@causes::text[]), unnest(@servers::text[]), unnest(@job_ids::text[]), unnest(@starts::timestamptz[]),
    unnest(@ends::timestamptz[]), unnest(@facts::bytea[])
ON CONFLICT DO NOTHING;

-- name: DeleteHeldRunsThatWentIn :exec
DELETE FROM held_runs h
WHERE h.site_id = @site_id AND h.cause = 'other_cluster' AND h.server = ANY(@servers::text[])
    AND EXISTS (SELECT FROM runs r WHERE r.job_id = h.job_id AND r.started_at = h.started_at AND r.ended_at = h.ended_at AND r.site_id = h.site_id);

-- name: SumHeldRuns :many
SELECT cause, server, count(DISTINCT (job_id, started_at)) AS runs, min(ended_at)::timestamptz AS first_end,
    max(ended_at)::timestamptz AS last_end, min(job_id)::text AS example, array_agg(DISTINCT import)::integer[] AS imports
FROM held_runs WHERE site_id = $1
GROUP BY 1, 2 ORDER BY 1, 2;

-- name: ListHeldServers :many
-- It steps from one server to the next in the index, since it is asked after every import.
WITH RECURSIVE held AS (
    SELECT min(h.server) AS server FROM held_runs h WHERE h.site_id = @site_id AND h.cause = 'other_cluster'
    UNION ALL
    SELECT (SELECT min(h.server) FROM held_runs h WHERE h.site_id = @site_id AND h.cause = 'other_cluster' AND h.server > held.server)
    FROM held WHERE held.server IS NOT NULL
)
SELECT server::text FROM held WHERE server IS NOT NULL;

-- name: ListHeldRunsToRelease :many
SELECT id, import, facts FROM held_runs
WHERE site_id = @site_id
    AND (cause = 'future' AND ended_at <= @now OR cause = 'other_cluster' AND server = ANY(@servers::text[]))
ORDER BY import, id
LIMIT @row_limit::bigint;

-- name: DeleteHeldRuns :execrows
DELETE FROM held_runs WHERE id = ANY(@ids::bigint[]);

-- name: DeleteHeldRunsOfServer :exec
DELETE FROM held_runs WHERE site_id = $1 AND cause = 'other_cluster' AND server = $2;

-- name: CountHeldRunsOfImport :one
SELECT count(*) FROM held_runs WHERE site_id = $1 AND import = $2;
