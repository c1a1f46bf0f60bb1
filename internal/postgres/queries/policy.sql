-- name: GetDraft :one
SELECT d.*, coalesce(u.shipped <> u.offered, false)::boolean AS upgrade_waits
FROM site_drafts d LEFT JOIN upgrade_offers u USING (site_id) WHERE d.site_id = @site_id;

-- name: ListDrafts :many
SELECT d.site_id, edited_at, edited_by, from_upgrade, coalesce(u.shipped <> u.offered, false)::boolean AS upgrade_waits
FROM site_drafts d LEFT JOIN upgrade_offers u USING (site_id) ORDER BY d.site_id;

-- name: SaveDraft :one
INSERT INTO site_drafts (site_id, version, base_revision, document, edited_at, edited_by)
VALUES (@site_id, nextval('draft_versions'), @base_revision, @document, @edited_at, @edited_by)
ON CONFLICT (site_id) DO UPDATE
SET version = excluded.version, base_revision = excluded.base_revision, document = excluded.document,
    edited_at = excluded.edited_at, edited_by = excluded.edited_by
RETURNING version;

-- name: SetDraftNotes :exec
UPDATE site_drafts SET needed = @needed, dropped = @dropped WHERE site_id = @site_id;

-- name: DeleteDraft :exec
DELETE FROM site_drafts WHERE site_id = @site_id;

-- name: ListHiddenSites :many
SELECT site_id FROM hidden_sites;

-- name: HideSite :execrows
INSERT INTO hidden_sites (site_id) VALUES (@site_id) ON CONFLICT DO NOTHING;

-- name: UnhideSite :execrows
DELETE FROM hidden_sites WHERE site_id = @site_id;
