-- name: NoteChangedDays :exec
-- Ten years bound the work for a record whose time of submission is nonsense.
INSERT INTO changed_days AS c (site_id, day, changes, last_end)
SELECT @site_id, last_day - back, 1, max(end_day)
FROM (SELECT unnest(@first_days::date[]) AS first_day, unnest(@last_days::date[]) AS last_day, unnest(@end_days::date[]) AS end_day) stretches,
    generate_series(0, least(last_day - first_day, 3650)) AS back
GROUP BY 2
ON CONFLICT (site_id, day) DO UPDATE SET changes = c.changes + 1, last_end = greatest(c.last_end, excluded.last_end);

-- name: ListChangedDays :many
SELECT day, changes, last_end FROM changed_days WHERE site_id = @site_id AND day BETWEEN @first_day AND @last_day;

-- name: GetLedgerExtent :one
-- There is no row for an empty ledger. former_names differs whenever runs have come to be counted under other people.
SELECT (SELECT min(r.day) FROM runs r WHERE r.site_id = @site_id)::date AS first_day, ended_at AS latest_end,
    (SELECT md5(coalesce(string_agg(f::text, '' ORDER BY f::text), '')) FROM former_user_names f WHERE f.site_id = @site_id)::text AS former_names
FROM runs WHERE site_id = @site_id
ORDER BY day DESC, ended_at DESC LIMIT 1;

-- name: ListRunsHolding :many
-- ListRunsHolding gives the runs that held GPUs between two moments, and those whose GPUs are not known.
-- The planner expects next to no runs on the latest days, and would otherwise look for former names once for each.
WITH former AS MATERIALIZED (SELECT f.user_name AS former_name, f.days, f.known_as FROM former_user_names f WHERE f.site_id = @site_id::text)
SELECT server, queue, model, project_code, coalesce(known_as, user_name)::text AS person, started_at, ended_at,
    (held_gpus IS NOT NULL)::boolean AS gpus_known,
    coalesce(phased_gpu_seconds, coalesce(held_cards, held_gpus) * seconds, 0)::float8 AS gpu_seconds,
    measured_gpu_seconds, idle_gpu_seconds, busy_gpu_seconds
FROM runs LEFT JOIN former ON former_name = user_name AND days @> day
WHERE runs.site_id = @site_id AND day BETWEEN (@since::timestamptz)::date - 1 AND @last_end::date
    AND ended_at >= @since AND started_at < @until::timestamptz AND NOT never_started AND coalesce(held_cards, held_gpus, 1) > 0;
