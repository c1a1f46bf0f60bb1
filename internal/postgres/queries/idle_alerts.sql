-- name: ListUntoldIdleJobs :many
-- ListUntoldIdleJobs gives the place in the lists of each job whose user can be told and has not been. A job is theirs who had
-- its user name on the day that it was submitted.
SELECT idle.place::integer AS place, h.person_id
FROM (
    SELECT generate_subscripts(@job_ids::text[], 1) AS place, unnest(@job_ids::text[]) AS job_id, unnest(@starts::timestamptz[]) AS started_at,
        unnest(@user_names::text[]) AS user_name, unnest(@days::date[]) AS day
) idle
JOIN user_name_holders h ON h.site_id = @site_id::text AND h.user_name = idle.user_name AND h.days @> idle.day
JOIN people p ON p.id = h.person_id AND NOT p.disabled
WHERE NOT EXISTS (SELECT FROM told_idle_jobs told WHERE told.site_id = @site_id::text AND told.server = @server::text
    AND told.job_id = idle.job_id AND told.started_at = idle.started_at AND told.user_name = idle.user_name)
ORDER BY idle.place;

-- name: GetProgressOfLiveJob :one
SELECT (ended OR requeued)::boolean AS stopped, in_block FROM live_job_progress
WHERE site_id = @site_id AND project_code = @project_code AND server = @server AND array_id = @array_id AND job_id = @job_id
LIMIT 1;

-- name: RememberIdleJob :execrows
INSERT INTO told_idle_jobs (site_id, server, job_id, started_at, user_name, listed_at) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING;

-- name: NoteToldJobsListed :exec
UPDATE told_idle_jobs told SET listed_at = @now
WHERE told.site_id = @site_id AND EXISTS (SELECT FROM live_jobs j
    WHERE j.site_id = told.site_id AND j.server = told.server AND j.job_id = told.job_id AND j.user_name = told.user_name);

-- name: ForgetToldJobs :exec
DELETE FROM told_idle_jobs WHERE site_id = @site_id AND listed_at < @oldest;

-- name: CountIdleJobAlerts :one
-- CountIdleJobAlerts looks only at a person's latest few, so that it costs no more as their inbox grows.
SELECT count(*)::integer FROM (
    SELECT raised_at FROM alerts WHERE person_id = @person_id AND kind = 'idle_job' ORDER BY id DESC LIMIT @most::integer
) latest WHERE raised_at > @since::timestamptz;

-- name: ListPeopleWithoutDigest :many
SELECT DISTINCT h.known_as, h.person_id FROM user_name_holders h JOIN people p ON p.id = h.person_id AND NOT p.disabled
WHERE h.site_id = @site_id::text AND h.known_as = ANY(@users::text[])
    AND NOT EXISTS (SELECT FROM alerts a WHERE a.site_id = @site_id::text AND a.week = @week::date AND a.person_id = h.person_id)
ORDER BY h.person_id;
