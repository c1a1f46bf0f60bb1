-- name: AddSite :exec
INSERT INTO sites (id) VALUES ($1) ON CONFLICT DO NOTHING;

-- name: LockSite :exec
-- Publishers of one site take turns. Rows that only refer to the site are not held up.
SELECT id FROM sites WHERE id = $1 FOR NO KEY UPDATE;

-- name: ListRevisions :many
SELECT site_id, number, in_force_from, published_at, published_by, reason, built_in FROM site_revisions r
WHERE NOT EXISTS (SELECT FROM site_withdrawals w WHERE w.site_id = r.site_id AND w.revision = r.number)
ORDER BY site_id, number;

-- name: NextRevisionNumber :one
SELECT (coalesce(max(number), 0) + 1)::integer FROM site_revisions WHERE site_id = $1;

-- name: WithdrawRevision :exec
INSERT INTO site_withdrawals (site_id, revision, withdrawn_at, withdrawn_by) VALUES ($1, $2, $3, $4);

-- name: InsertParts :exec
-- Gives a row to each node model, queue, QoS and rate of a whole site's document.
INSERT INTO site_parts (site_id, revision, list, position, document)
SELECT @site_id, @revision, list, part.ordinality - 1, part.value
FROM unnest(ARRAY['models', 'queues', 'qos', 'rates']) list, jsonb_array_elements(sqlc.arg(document)::jsonb -> list) WITH ORDINALITY part;

-- name: InsertRevision :exec
-- Keeps what InsertParts has left of the same document.
INSERT INTO site_revisions (site_id, number, in_force_from, published_at, published_by, reason, built_in, document)
VALUES (@site_id, @number, @in_force_from, @published_at, @published_by, @reason, @built_in,
    sqlc.arg(document)::jsonb - ARRAY(SELECT list FROM site_parts WHERE site_id = @site_id AND revision = @number));

-- name: GetRevisionDocument :one
-- Puts the whole site's document together again.
WITH lists AS (
    SELECT list, jsonb_agg(document ORDER BY position) AS parts FROM site_parts WHERE site_id = @site_id AND revision = @number GROUP BY list
)
SELECT (r.document || (SELECT jsonb_object_agg(list, parts) FROM lists))::jsonb
FROM site_revisions r WHERE r.site_id = @site_id AND r.number = @number;
