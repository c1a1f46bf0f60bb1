-- name: InsertBlock :exec
INSERT INTO blocks (project_id, period_id, offer, count, model, gpus, starts_at, usable_until, ends_at, unit, price, made_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12);

-- name: UndoBlock :exec
UPDATE blocks SET undone_at = @at::timestamptz WHERE id = @id;

-- name: ListBlocks :many
SELECT * FROM blocks WHERE project_id = $1 AND undone_at IS NULL ORDER BY starts_at DESC, id DESC;

-- name: SumPrepaidGPUSeconds :one
-- A run that goes on into a neighbouring block counts only for its time in this one.
SELECT coalesce(sum(coalesce(phased_gpu_seconds / nullif(seconds, 0), held_cards, held_gpus) * extract(epoch FROM least(ended_at, @until::timestamptz) - greatest(started_at, @since::timestamptz))), 0)::bigint
FROM runs
WHERE site_id = @site_id AND project_code = @project_code AND model = @model AND prepaid
    AND day >= @first_day AND ended_at > @since AND started_at < @until;

-- name: ListProjectCodesWithBlocks :many
SELECT DISTINCT project_code FROM held_blocks WHERE site_id = @site_id::text;

-- name: SettlePrepaidRuns :many
-- A run is inside if it starts in a block, and each block that ends while it runs is carried on by another.
UPDATE runs r SET prepaid = NOT r.prepaid
WHERE r.site_id = @site_id AND r.project_code = ANY (@project_codes::text[]) AND r.day BETWEEN coalesce(@first_day::date, '-infinity') AND coalesce(@last_day::date, 'infinity')
    AND r.prepaid <> (
        SELECT coalesce(bool_or(b.starts_at <= r.started_at AND r.started_at < b.ends_at) AND bool_and(
            b.ends_at <= r.started_at OR b.ends_at >= r.ended_at OR EXISTS (
                SELECT FROM held_blocks later
                WHERE (later.site_id, later.project_code, later.model, later.unit) = (b.site_id, b.project_code, b.model, b.unit)
                    AND later.starts_at <= b.ends_at AND b.ends_at < later.ends_at
            )), false)
        FROM held_blocks b
        WHERE (b.site_id, b.project_code, b.model, b.unit) = (r.site_id, r.project_code, r.model, r.unit)
    )
RETURNING r.*;

-- name: ListProjectsInBlocks :many
SELECT DISTINCT project_id FROM blocks
WHERE project_id = ANY(@project_ids::bigint[]) AND undone_at IS NULL AND starts_at <= @at AND usable_until > @at;
