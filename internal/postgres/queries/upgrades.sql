-- name: SiteIsInUse :one
SELECT (EXISTS (SELECT FROM projects p WHERE p.site_id = @site_id::text) OR EXISTS (SELECT FROM runs r WHERE r.site_id = @site_id::text))::boolean;

-- name: GetShippedSite :one
SELECT coalesce((SELECT shipped FROM upgrade_offers WHERE site_id = @site_id), '')::text;

-- name: SetShippedSite :exec
INSERT INTO upgrade_offers (site_id, shipped, offered) VALUES (@site_id, @shipped, @installed)
ON CONFLICT (site_id) DO UPDATE SET shipped = excluded.shipped;

-- name: GetDueUpgrade :one
-- An offer waits for as long as the site has a draft.
SELECT shipped, offered FROM upgrade_offers u
WHERE u.site_id = @site_id AND shipped <> offered AND NOT EXISTS (SELECT FROM site_drafts d WHERE d.site_id = u.site_id);

-- name: MarkUpgradeOffered :exec
UPDATE upgrade_offers SET offered = shipped WHERE site_id = @site_id;

-- name: AddUpgradeDraft :exec
INSERT INTO site_drafts (site_id, version, base_revision, document, edited_at, edited_by, from_upgrade)
VALUES (@site_id, nextval('draft_versions'), @base_revision, @document, @edited_at, @edited_by, true);
