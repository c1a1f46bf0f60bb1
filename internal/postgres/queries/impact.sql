-- name: GetReplay :one
SELECT * FROM replays WHERE site_id = $1;

-- name: AskForReplay :exec
INSERT INTO replays (site_id, mark, first_day, last_day, chosen, asked_at) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (site_id) DO UPDATE SET
    attempt = excluded.attempt, mark = excluded.mark, first_day = excluded.first_day, last_day = excluded.last_day,
    chosen = excluded.chosen, asked_at = excluded.asked_at,
    heard_at = NULL, runs_done = 0, runs_total = 0, failed = false, result = NULL;

-- name: TakeUpReplay :one
UPDATE replays SET attempt = nextval('replay_attempts'), heard_at = now(), runs_done = 0,
    runs_total = (
        SELECT coalesce(sum(t.runs), 0) FROM daily_totals t
        WHERE t.site_id = replays.site_id COLLATE "C" AND t.day BETWEEN replays.first_day AND replays.last_day
    )
WHERE replays.site_id = (
    SELECT w.site_id FROM replays w
    WHERE w.result IS NULL AND NOT w.failed AND (w.heard_at IS NULL OR w.heard_at < now() - @silence::interval)
    ORDER BY w.asked_at LIMIT 1 FOR UPDATE SKIP LOCKED
)
RETURNING *;

-- name: ReportOnReplay :execrows
UPDATE replays SET heard_at = now(), runs_done = $2, failed = $3, result = $4 WHERE attempt = $1;

-- name: DropReplay :exec
DELETE FROM replays WHERE attempt = $1;

-- name: DeleteEarlierReplayedRuns :exec
DELETE FROM replayed_runs WHERE site_id = $1 AND attempt < $2;

-- name: CopyReplayedRuns :copyfrom
INSERT INTO replayed_runs (site_id, attempt, position, run_id, project_code, limits, within, repriced, loses_price)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: ListReplayedRuns :many
SELECT position, run_id FROM replayed_runs
WHERE site_id = @site_id AND attempt = @attempt AND position < @before
    AND (sqlc.narg(project_code)::text IS NULL OR project_code = sqlc.narg(project_code))
    AND (@limit_number::integer = 0 OR @limit_number = ANY (limits))
    AND CASE @effect::text
        WHEN 'refused' THEN limits <> '{}'
        WHEN 'within' THEN within
        WHEN 'repriced' THEN repriced
        WHEN 'unpriced' THEN loses_price
        ELSE true
    END
ORDER BY position DESC
LIMIT @most::bigint;

-- name: ListRunsByID :many
SELECT runs.* FROM unnest(@ids::bigint[]) WITH ORDINALITY AS asked (id, place) JOIN runs ON runs.id = asked.id ORDER BY asked.place;

-- name: WalkSavedJobs :many
SELECT j.id, who.login AS owner, j.name, j.query
FROM saved_jobs j JOIN people who ON who.id = j.owner_id
WHERE j.site_id = $1 AND j.id > $2
ORDER BY j.id
LIMIT 200;
