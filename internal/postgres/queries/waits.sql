-- name: ListWaits :many
-- ListWaits gives the first start of each job. The later tasks of an array, and a requeued job's later runs, did not wait alone.
SELECT * FROM (
    SELECT DISTINCT ON (submitted_at, server, split_part(translate(job_id, '[', '_'), '_', 1))
        server, queue, qos, model, nodes, coalesce(held_gpus, gpus)::integer AS gpus, coalesce(walltime_seconds, 0)::integer AS walltime_seconds,
        (coalesce(held_cards, held_gpus, 0) > 0)::boolean AS on_gpus, submitted_at::timestamptz AS submitted_at, started_at,
        split_part(split_part(' ' || used, ' eligible=', 2), ' ', 1)::text AS eligible
    FROM runs
    WHERE site_id = @site_id AND day >= (@since::timestamptz)::date - 1 AND submitted_at >= @since AND started_at >= submitted_at
      AND day <= coalesce(@last_end::date, 'infinity') AND submitted_at < @until::timestamptz
      AND NOT never_started AND NOT hour_in_doubt AND reservation = ''
    ORDER BY submitted_at DESC, server, split_part(translate(job_id, '[', '_'), '_', 1), started_at
) firsts
LIMIT @most::bigint;
